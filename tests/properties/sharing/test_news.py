"""Two branches that went their own ways from a fork."""

from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.knowledge.snapshot import ViewMode
from kontext.domain.sharing.news import apply_news, collect_branch_changes
from tests.properties.sharing.worlds import knowledge, record

stores = st.dictionaries(st.sampled_from("wxyz"), st.sampled_from(["accepted", "deprecated"]))


def store(statuses):
    return knowledge("/app", [record(id, status, status) for id, status in statuses.items()])


@given(stores, stores, stores)
def test_a_branch_hears_only_of_what_main_did_since_the_fork(fork, main, branch):
    changed = {id for id in {*fork, *main} if fork.get(id) != main.get(id)}
    changes = {f"{id}.md": "A" if id not in fork else "M" if id in main else "D" for id in changed}
    tip = store(main).view.at(ViewMode.DEFAULT_BRANCH, "f" * 40, "main")
    own, news = apply_news(store(branch), collect_branch_changes(store(main).catalog, changes), tip)
    added = {id for id in main.keys() - fork.keys() - branch.keys() if main[id] == "accepted"}
    assert {entry.id for entry in (news.catalog.active if news else ())} == added
    retired = {id for id in changed if branch.get(id) == "accepted" != main.get(id)}
    assert own.ties.marks == {f"{id}.md": ["retired on main"] for id in retired}
    assert own.catalog.active == store(branch).catalog.active
