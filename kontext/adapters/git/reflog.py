"""How HEAD has moved. Only its reflog tells a commit made here from one that was pulled."""

from itertools import takewhile, zip_longest

from kontext.adapters.git import diffs
from kontext.adapters.git.program import Git, split_paths
from kontext.domain.review.change import ChangedFile, select_merge_changes

_MOST_ENTRIES = 500


def read_position(git: Git) -> str:
    """The newest entry, for a later `diff_commits_made_since`. Empty if there is none."""
    return "".join(_list_entries(git, 1))


def diff_commits_made_since(git: Git, position: str) -> list[ChangedFile] | None:
    """What each `git commit` since then has changed. None if the checkout keeps no reflog."""
    if not (entries := _list_entries(git, _MOST_ENTRIES)):
        return None
    changed = []
    newer = takewhile(lambda entry: entry != position, entries)
    for entry, previous in zip_longest(newer, entries[1:], fillvalue=""):
        if not entry:
            break
        commit, parents, _, action = entry.split("\t", 3)
        if not action.startswith("commit"):
            continue
        if not previous:
            changed += diffs.diff_each_commit(git, [commit]).get(commit, [])
            continue
        files = diffs.diff_commits(git, previous.partition("\t")[0], commit)
        for parent in parents.split()[1:]:
            files = select_merge_changes(files, diffs.diff_commits(git, parent, commit))
        changed += files
    return changed


def _list_entries(git: Git, count: int) -> list[str]:
    shape = ("-z", "--date=raw", "--format=%H%x09%P%x09%gd%x09%gs", f"--max-count={count}")
    return split_paths(git.run("log", "--walk-reflogs", "--ignore-missing", *shape, "HEAD", "--"))
