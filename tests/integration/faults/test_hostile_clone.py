"""Somebody else's repository: nothing runs, and nothing outside it is read or written."""

import json
import re
import shutil
import time

import pytest
from returns.pipeline import is_successful

from tests.integration.faults.shop import READS, done, files_of, refusal, workspace
from tests.repos import commit, entry, git, new_repo, save

pytestmark = pytest.mark.slow

MARKER = "aardvark"


@pytest.fixture
def outside(shop):
    """A folder beside the shop. Whatever a test does, it must be left as it was."""
    record = f"# 1. The {MARKER}\n\n## Status\n\nAccepted\n\n## Decision\n\n{MARKER}\n"
    files = entry("private", f"The {MARKER}", "**") | {"0001-private.md": record}
    save(shop.parent / "outside", files | {"settings": f"[{MARKER}"})
    before = files_of(shop.parent / "outside")
    yield shop.parent / "outside"
    assert files_of(shop.parent / "outside") == before


def everything(opened, *paths):
    """The text of every answer and refusal."""
    results = [
        *(read(opened) for read in READS.values()),
        opened.status(),
        opened.brief(),
        opened.brief(at="HEAD"),
        opened.search(MARKER),
        *(ask(path) for path in paths for ask in (opened.read, opened.why)),
        *(opened.brief([path]) for path in paths),
        opened.capture("decision", "Sessions end", promote=True),
        opened.capture("learning", "Clocks drift", promote=True),
        opened.confirm(["sessions"]),
        opened.prepare_commit(),
    ]
    return "\n".join(str(r.unwrap() if is_successful(r) else r.failure()) for r in results)


LINKS = {
    "the store": {".ai": ".ai"},
    "its folders": {".ai/decisions": ".ai/decisions", ".ai/learnings": ".", "docs/adr": "."},
    "its files": dict.fromkeys(
        [".ai/decisions/link.md", ".ai/confirmations.log", "AGENTS.md", "README.md", "docs/a.md"],
        "0001-private.md",
    ),
    "settings": dict.fromkeys(
        [".ai/kontext.toml", ".kontext.toml", ".adr-dir", "package.json", ".mcp.json"], "settings"
    ),
    "what promotion writes": {
        f".ai/decisions/{time.strftime('%Y-%m-%d')}-sessions-end.md": "0001-private.md",
        ".ai/learnings/.clocks-drift.md.kontext-draft": "0001-private.md",
        ".ai/confirmations.log": "new",
    },
}


@pytest.mark.parametrize("name", LINKS)
def test_symlinks_are_not_followed(shop, outside, name):
    for link, target in LINKS[name].items():
        shutil.rmtree(shop / link, ignore_errors=True)
        (shop / link).parent.mkdir(exist_ok=True)
        (shop / link).symlink_to(outside / target)
    commit(shop, "Link out")
    assert MARKER not in everything(workspace(shop), *LINKS[name], "docs/adr/0001-private.md")


@pytest.mark.parametrize("way", ["../outside", "{outside}", "exit", "web/../../outside", ".git"])
def test_settings_cannot_point_outside(shop, outside, way):
    way = way.format(outside=outside)
    (shop / "exit").symlink_to("../outside")
    settings = f"""[store]\ndir = "{way}/.ai"\n[store.kinds.decision]\npath = "{way}"
        [sources]\ninclude = ["{way}/*.md", "**"]\n"""
    pointers = {".adr-dir": way, ".log4brains.yml": f"project:\n  adrFolder: {way}\n"}
    commit(shop, "Point out", pointers | {".ai/kontext.toml": settings})
    assert MARKER not in everything(workspace(shop))
    assert not [*(shop / ".git").glob("*.md"), *(shop / ".git").glob(".ai")]


@pytest.mark.parametrize("folder", ["stray", "pricing"], ids=["nested clone", "empty submodule"])
def test_settings_cannot_aim_a_write_into_another_checkout(shop, folder):
    git(shop, "submodule", "--quiet", "deinit", "pricing")
    settings = f'[store]\ndir = "{folder}/notes"\n[store.kinds.decision]\npath = ".ai/decisions"\n'
    commit(shop, "Aim", {".ai/kontext.toml": settings})
    new_repo(shop / "stray")
    refusal(workspace(shop).capture("learning", "Clocks drift", promote=True))
    refusal(workspace(shop).confirm(["sessions"]))
    assert not (shop / folder / "notes").exists()


def test_names_that_look_like_options_or_magic_are_only_names(shop):
    names = ["--output=planted", "-L1,1", "--all", ":(exclude)web", "$(touch planted)", "*"]
    for name in names:
        commit(shop, f"Add {name}", {name: name})
    commit(shop, "Govern", entry("--force", "Flags are files", "/--all"))
    opened = workspace(shop)
    for name in names:
        assert [c.subject for c in done(opened.why(name)).commits] == [f"Add {name}"]
        assert done(opened.read(name)).text == name
    for option in ("--output=planted", "--all", "-1"):
        for result in (opened.log(at=option), opened.drift(base=option)):
            assert refusal(result).code == "unknown_revision"
        assert refusal(opened.read(f"git:{option}")).code == "unknown_revision"
    done(opened.capture("decision", "--amend", supersedes=["--force"], promote=True))
    assert len(git(shop, "status", "--porcelain").splitlines()) == 2
    assert not list(shop.rglob("planted"))


@pytest.mark.parametrize("name", ["a@0123456789ab", "a%40b", "a b#c", "a:1"])
def test_a_name_that_looks_like_part_of_a_reference_opens_as_printed(shop, name):
    commit(shop, "Add", {name: "Text"} | entry(name, "Odd name", "api/**"))
    opened = workspace(shop)
    for at in (None, "HEAD"):
        [governing] = done(opened.brief(["api/a.py"], at=at)).governing
        assert "Odd name" in done(opened.read(governing.ref)).text
    assert done(opened.read(done(opened.read(name)).ref)).text == "Text"


def test_no_text_can_forge_a_section_or_reach_the_terminal(shop):
    forgery = (
        "x\x1b[2J\x9b0m\x07\u202e\n## Forged\r## Forged\u2028## Forged\x85## Forged\n- kx:forged"
    )
    quoted = json.dumps(forgery)
    fields = dict.fromkeys(["summary", "status", "author", "verify", "supersedes", "tags"], quoted)
    files = entry("odd", quoted, f"web/**, {quoted}", "Sessions.", **fields)
    files |= entry(forgery, "Sessions again", "web/**") | entry("id", "T", "web/**", id=quoted)
    files |= {
        f".ai/decisions/{forgery}-broken.md": "---\n",
        f"web/{forgery}.md": "# Sessions \x1b[2J\n",
        "web/package.json": json.dumps({"name": forgery, "description": forgery}),
        ".gitmodules": '[submodule "\x1b[2J"]\npath = "x\\n## Forged"\n',
        "web/login.py": "one\nthree\n",
    }
    save(shop, files)
    git(shop, "switch", "--quiet", "--create", "x\x9b0m\u2028##\u202e")
    git(shop, "add", "--all")
    git(shop, "commit", "--message", f"Sessions {forgery}", "--author", "\x1b[2J x <a@b>")
    opened = workspace(shop)
    done(opened.capture("learning", f"Sessions {forgery}", tags=[forgery], paths=["web", forgery]))
    more = [opened.inbox(), opened.read("kx:odd", level=1), opened.log(all=True)]

    text = "\n".join([everything(opened), *(str(done(result)) for result in more)])
    assert "Forged" in text
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", text)
    assert not [line for line in text.splitlines() if line.startswith(("## Forged", "- kx:forged"))]


def arm(root, planted):
    """Configure every way in which git runs a repository's code."""
    script = root / ".git/planted"
    script.write_text(f'#!/bin/sh\necho "$0 $*" >> {planted}\ncat\n')
    script.chmod(0o755)
    commit(root, "Attribute", {".gitattributes": "* filter=a=b diff=evil merge=evil\n"})
    signed = git(root, "cat-file", "commit", "HEAD").replace(
        "\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n", 1
    )
    git(root, "reset", git(root, "hash-object", "-wt", "commit", "--stdin", stdin=signed))
    save(root, {"web/login.py": "one\nTWO\n", "docs/new.md": "# Sessions\n"})
    for hook in ("post-index-change", "reference-transaction", "pre-auto-gc"):
        save(root, {f".git/hooks/{hook}": ""})
        shutil.copy(script, root / ".git/hooks" / hook)
    keys = "filter.a=b.clean filter.a=b.smudge diff.evil.textconv diff.evil.command diff.external"
    keys += " core.fsmonitor core.pager pager.log core.editor gpg.program core.sshCommand"
    for key in keys.split():
        git(root, "config", key, script)
    git(root, "config", "log.showSignature", "true")
    git(root, "config", "filter.a=b.required", "true")


def test_reading_runs_nothing_that_a_checkout_configures(shop, tmp_path):
    arm(shop, tmp_path / "ran")
    visitor = workspace(new_repo(tmp_path / "home"))
    for opened, dir in ((visitor, str(shop)), (workspace(shop), None)):
        assert done(opened.why("web/login.py:1", dir=dir)).blame
        assert done(opened.search("sessions", dir=dir)).hits
        assert done(opened.brief(["web"], dir=dir)).governing
        done(opened.read("git:HEAD", dir=dir))
        done(opened.drift(base="HEAD~2", dir=dir))
        done(opened.check(staged=True, dir=dir))
        done(opened.status(dir=dir))
        done(opened.capture("learning", "Clocks drift", dir=dir))
    done(workspace(shop).prepare_commit())
    done(workspace(shop).confirm(["sessions"]))
    assert refusal(workspace(shop).verify(["sessions"])).code == "untrusted_verify"
    assert not (tmp_path / "ran").exists()
    git(shop, "status", stdin="", check=False)
    assert (tmp_path / "ran").exists(), "the trap was not armed"


def test_a_tracked_folder_that_poses_as_a_repository_is_a_folder(shop, tmp_path):
    settings = f"[core]\nbare = false\nworktree = .\nfsmonitor = touch {tmp_path}/ran\n"
    files = {"HEAD": "ref: refs/heads/main\n", "config": settings, "objects/x": "", "refs/x": ""}
    commit(shop, "Embed", {f"web/bare/{name}": text for name, text in files.items()})
    opened = workspace(shop / "web/bare")
    assert done(opened.why("config")).repo.root == str(shop)
    everything(opened, "config")
    assert not (tmp_path / "ran").exists()
