"""A small project to break, and the questions whose answers must survive that."""

import shutil

from returns.pipeline import is_successful

import kontext
from kontext.app.answers import as_json
from tests.repos import add_submodule, commit, entry, new_repo


def build_shop(base):
    pricing = new_repo(
        base / "pricing",
        {"src/round.py": "round\n"} | entry("cents", "Money is integer cents", "src/**"),
    )
    shop = new_repo(
        base / "shop",
        {"web/login.py": "one\n", "docs/guide.md": "# Guide\n\nSessions and cookies.\n"}
        | entry("sessions", "Sessions last an hour", "web/**", verify="test -d web")
        | entry("cookies", "Cookies are strict", "web/login.py"),
    )
    add_submodule(shop, pricing, "pricing")
    commit(shop, "Shorten sessions", {"web/login.py": "one\ntwo\n"})
    for sample in [*shop.glob(".git/**/*.sample")]:  # they are half of what each test would copy
        sample.unlink()
    return shop


def copy_of(original, place):
    shutil.rmtree(place, ignore_errors=True)
    return shutil.copytree(original, place, symlinks=True)


def workspace(root, **options):
    """A new one knows only what is on disk, like the next process."""
    return kontext.open(root, **options).unwrap()


def done(result):
    assert is_successful(result), result.failure()
    return result.unwrap()


def refusal(result):
    assert not is_successful(result), result.unwrap()
    return result.failure()


def titles(root):
    return sorted(item.title for item in done(workspace(root).inbox(all=True)).items)


def governing(root, *focus, **options):
    return [entry.ref for entry in done(workspace(root).brief(focus, **options)).governing]


READS = {
    "route": lambda opened: opened.route(["web/login.py", "src/round.py"]),
    "brief": lambda opened: opened.brief(["web/login.py", "pricing/src/round.py"]),
    "log": lambda opened: opened.log(),
    "log at": lambda opened: opened.log(at="HEAD~1"),
    "read": lambda opened: opened.read("kx:pricing/cents"),
    "search": lambda opened: opened.search("sessions"),
    "why": lambda opened: opened.why("web/login.py:2"),
    "drift": lambda opened: opened.drift(base="HEAD~1"),
    "check": lambda opened: opened.check(),
}


def answers(opened):
    return {name: as_json(done(read(opened))) for name, read in READS.items()}


def files_of(root):
    """The contents of every regular file outside git's own folders."""
    found = (p for p in root.rglob("*") if ".git" not in p.relative_to(root).parts)
    return {
        str(p.relative_to(root)): p.read_bytes()
        for p in found
        if p.is_file() and not p.is_symlink()
    }
