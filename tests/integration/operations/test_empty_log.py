import kontext
from tests.repos import new_repo, save


def test_an_empty_log_says_what_it_left_out(tmp_path):
    rule = ".ai/conventions/cents.md"
    root = new_repo(tmp_path / "shop", {rule: "---\ntitle: Whole cents\n---\n"})
    workspace = kontext.open(root).unwrap()

    def log(**arguments):
        return str(workspace.log(**arguments).unwrap())

    other = "To list 1 of another kind, add `--kind all`."
    assert log() == log(all=True) == f"No decision entries. {other}"
    assert "`log --kind all`" in workspace.brief().unwrap().text
    assert "Whole cents" in log(kind="all")
    save(root, {rule: "---\ntitle: Whole cents\nstatus: deprecated\n---\n"})
    assert log().endswith("add `--kind all --all`.")
    assert log(kind="all") == "No active entries. To list 1 inactive, add `--all`."
