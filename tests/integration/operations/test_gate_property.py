"""Over random histories, rules and clones, a review never passes what a naive checker faults."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kontext
from tests.repos import add_submodule, commit, entry, git, new_repo, save

RULE = entry("no-eval", "No eval", "src/**, '!src/old/**'", forbid="['eval\\(']")
INHERIT = {".ai/kontext.toml": '[[inherit]]\nfrom = "org"\n'}
GOVERNED = ["src/a.py", "src/b.py", "src/deep/c.py"]
SHAPES = {
    "whole": ["--recurse-submodules"],
    "plain": [],
    "shallow": ["--depth=2", "--recurse-submodules"],
    "shallow with every branch": ["--depth=2", "--no-single-branch", "--recurse-submodules"],
    "one branch": ["--single-branch", "--recurse-submodules"],
    "partial": ["--filter=blob:none", "--recurse-submodules"],
    "sparse": ["--sparse", "--recurse-submodules"],
}

names = st.sampled_from([*GOVERNED, "src/old/d.py", "tools/e.py"])
lines = st.sampled_from(["eval(x)", "  eval(x)", "eval(y)", "x = 1", "y = 2", "z = '\0'"])
encodings = st.sampled_from(["utf-8", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
texts = st.tuples(st.lists(lines, max_size=4), encodings)
steps = (
    st.tuples(st.just("write"), names, texts)
    | st.tuples(st.just("write"), st.sampled_from(GOVERNED), texts)
    | st.tuples(st.just("move"), names, names)
    | st.tuples(st.sampled_from(["delete", "hide", "weaken"]), names, st.none())
)


def count_faults(files):
    return {name: sum("eval(" in line for line in files.get(name, [()])[0]) for name in GOVERNED}


def write(root, files):
    for name in ("src/old/d.py", "tools/e.py", *GOVERNED):
        (root / name).unlink(missing_ok=True)
    for name, (some, encoding) in files.items():
        save(root, {name: "".join(f"{line}\n" for line in some).encode(encoding)})


def take_step(root, files, step):
    action, name, other = step
    if action == "write":
        files[name] = other
    elif action == "move" and name in files:
        files[other] = files.pop(name)
    elif action == "delete":
        files.pop(name, None)
    elif action == "hide":
        save(root, {".gitattributes": "*.py -diff\n"})
    elif action == "weaken":
        save(root, entry("no-eval", "No eval", "docs/**", forbid="[never]"))
    write(root, files)
    commit(root, action)


def adopt(root, org, how):
    if how == "own":
        commit(root, "Decide", RULE)
    elif how == "by inheriting":
        commit(org, "Decide", RULE)
        save(root, INHERIT)
        add_submodule(root, org, "org")
    else:
        commit(org, "Decide", RULE)
        git(root / "org", "pull", "-q")
        commit(root, "Move the pin")


@pytest.mark.slow
@settings(max_examples=20)
@given(
    first=st.dictionaries(names, texts, max_size=3),
    history=st.lists(steps, min_size=1, max_size=4),
    how=st.sampled_from(["own", "by inheriting", "by a pin"]),
    is_adopted_later=st.booleans(),
    shape=st.sampled_from(list(SHAPES)),
    base=st.sampled_from([None, "origin/main"]),
)
def test_a_violation_is_reported_or_said_to_be_unchecked(
    first, history, how, is_adopted_later, shape, base
):
    with TemporaryDirectory() as folder:
        top = Path(folder).resolve()
        org, origin, files = new_repo(top / "org"), new_repo(top / "origin"), dict(first)
        git(origin, "config", "uploadpack.allowFilter", "true")
        if how == "by a pin":
            save(origin, INHERIT)
            add_submodule(origin, org, "org")
        write(origin, files)
        commit(origin, "Old code")
        if not is_adopted_later:
            adopt(origin, org, how)
        git(origin, "checkout", "-qb", "change")
        for step in history:
            take_step(origin, files, step)
        git(origin, "checkout", "-q", "main")
        if is_adopted_later:
            adopt(origin, org, how)
        git(top, "clone", "-q", "--branch=change", *SHAPES[shape], origin.as_uri(), "clone")
        report = kontext.open(top / "clone").unwrap().review(base=base).value_or(None)

    then, now = count_faults(first), count_faults(files)
    if sum(now.values()) > sum(then.values()):
        assert report is None or not report.passed
    if report and all(now[name] <= then[name] for name in GOVERNED) and shape == "whole":
        assert not report.violations
    if shape == "whole" and how == "own":
        assert not report.unchecked
