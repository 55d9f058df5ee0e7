"""Knowledge in the forms that teams keep it: logs, other tools' notes and packages' folders."""

import kontext
from tests.repos import commit, git, new_repo


def test_replaced_commits_change_no_answer(tmp_path):
    root = new_repo(tmp_path, {"a.py": ""})
    for verb in ("Poll", "Lock", "Empty"):
        commit(root, f"{verb} the mailbox\n\nBecause it overflowed.", {"a.py": verb})
    warm = str(kontext.open(root).unwrap().search("mailbox").unwrap())
    git(root, "replace", "--graft", "HEAD~1")
    (root / ".git/kontext/cache.sqlite3").unlink()
    assert (
        "Poll the mailbox" in warm
        and str(kontext.open(root).unwrap().search("mailbox").unwrap()) == warm
    )
    assert kontext.open(root).unwrap().why(" ").failure().code == "bad_argument"
