"""Which branch is the default one, whatever other branches a clone has."""

from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.history.default_branch import choose_default_branch, rank_branches

PLACES = ["refs/heads/", "refs/remotes/origin/"]
USUAL = ["main", "master", "trunk", "develop"]
OTHERS = ["a-backup", "main-old", "fix/main"]


def branches_named(names, places=PLACES, **limits):
    refs = st.sampled_from([place + name for place in places for name in names])
    return st.dictionaries(refs, st.sampled_from(["c1", "c2"]), **limits)


@given(
    branches_named(USUAL, min_size=1),
    branches_named(OTHERS),
    branches_named(OTHERS, ["refs/remotes/deploy/"]),
)
def test_other_branches_never_change_the_choice(usual, others, deployed):
    default = choose_default_branch(usual)
    assert default.name in USUAL and choose_default_branch(usual | others | deployed) == default
    assert {tip.ref for tip in default.tips} == usual.keys() & {p + default.name for p in PLACES}


@given(branches_named(OTHERS, ["refs/heads/"]))
def test_a_local_branch_is_never_chosen_just_for_being_there(others):
    assert choose_default_branch(others) is None


@given(branches_named(USUAL + OTHERS), st.sampled_from(USUAL + OTHERS))
def test_the_branch_that_the_remote_names_comes_first(branches, name):
    ref = f"refs/remotes/origin/{name}"
    branches |= {ref: "c3"}
    stated = branches | {"refs/remotes/origin/HEAD": ref}
    assert choose_default_branch(stated, ["trunk"]).name == name
    ranked = [tip.ref for tip in rank_branches(stated)]
    assert ranked[0] == ref and sorted(ranked) == sorted(branches)
