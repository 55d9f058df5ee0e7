"""Records repositories that are cloned next door: discovered, or named by their remote."""

import shutil
from pathlib import Path

import pytest

import kontext
from tests.agents.offline import require
from tests.repos import add_submodule, commit, entry, git, new_repo, save

ACME, OTHER = "https://git.example.com/acme", "https://git.example.com/other"
SIGNED, REF = "Webhooks are signed", "kx:../handbook/0007-signed"
ADR = f"# 7. {SIGNED}\n\n## Status\n\nAccepted\n\n## Decision\n\nEach has an HMAC.\n"
RECORDS = {"adr/0007-signed.md": ADR} | entry("jars", "No pickles", "src/**", forbid="['pickle']")


def at(root):
    return kontext.open(root).unwrap()


def clone(root, files, url):
    git(new_repo(root, files), "remote", "add", "origin", url)
    return root


def naming(url):
    return {".ai/kontext.toml": f'[[inherit]]\nremote = "{url}"\n'}


def sources(root):
    return {each.path: each.how for each in at(root).status().unwrap().inherited}


def problems(root):
    return [each.code for each in at(root).status().unwrap().problems]


def related(root, path="src/send.py"):
    return [each.ref for each in at(root).brief([path]).unwrap().related]


@pytest.fixture(scope="module")
def template(tmp_path_factory, private_environment):
    base = tmp_path_factory.mktemp("acme")
    clone(base / "handbook", RECORDS, f"{ACME}/handbook.git")
    clone(base / "courier", {"src/send.py": "# ADR-0007\n"}, "git@git.example.com:acme/courier")
    return base


@pytest.fixture
def pair(template, tmp_path):
    base = shutil.copytree(template, tmp_path / "all", ignore=shutil.ignore_patterns("*.sample"))
    return base / "courier", base / "handbook"


def test_every_reading_answers_from_the_default_branch(pair):
    root, source = pair
    git(source, "checkout", "-b", "idea")
    commit(source, "Try a draft", {"adr/0007-signed.md": ADR.replace("Webhooks", "Drafts")})
    save(source, entry("unsaved", "Drafts are kept", "src/**"))
    workspace = at(root)
    assert sources(root) == {"../handbook": "discovered"} and related(root) == [REF]
    answers = [
        workspace.read(REF),
        workspace.why(REF),
        workspace.log(),
        workspace.search("HMAC drafts"),
    ]
    for text in (str(each.unwrap()) for each in answers):
        assert SIGNED in text and "Drafts" not in text and "Try a draft" not in text
    assert workspace.challenge(REF, "Nobody checks it.").unwrap().repo.root == str(source)


def test_a_record_is_read_by_the_name_that_code_cites(pair):
    root, _ = pair
    assert at(root).read("ADR-0007").unwrap().ref == REF
    assert at(root).read("ADR-0008").failure().code == "not_found"
    clone(root.with_name("rfcs"), {"adr/0007-other.md": ADR}, f"{ACME}/rfcs.git")
    refusal = at(root).read("ADR-0007").failure()
    assert refusal.code == "ambiguous_id" and REF in refusal.hint and "../rfcs/" in refusal.hint
    commit(root, "Decide", {"adr/0007-ours.md": ADR})
    assert at(root).read("ADR-0007").unwrap().ref == "kx:0007-ours"


def test_a_change_next_door_is_seen_by_the_next_call(pair):
    root, source = pair
    workspace = at(root)

    def count():
        return [each.entries for each in workspace.status().unwrap().inherited]

    assert count() == [2]
    commit(source, "Decide", entry("later", "Later"))
    assert count() == [3]
    git(source, "remote", "set-url", "origin", f"{OTHER}/handbook")
    assert count() == []


def test_a_shorthand_is_expanded_by_the_persons_settings_alone(pair, tmp_path, monkeypatch):
    root, source = pair
    monkeypatch.setenv("HOME", str(tmp_path))
    git(source, "remote", "set-url", "origin", "ex:acme/handbook")
    git(source, "config", "url.https://git.example.com/.insteadOf", "ex:")
    save(tmp_path, {".gitconfig": "[include]\npath = more\n"})
    assert sources(root) == {}
    rules = {"https://me:hunter2@git.example.com/": "ex:", "/mirror/": "git@git.example.com:"}
    for base, start in rules.items():
        git(root, "config", "--file", tmp_path / "more", f"url.{base}.insteadOf", start)
    assert sources(root) == {"../handbook": "discovered"}
    assert at(root).inherit("../handbook", remote=True).unwrap().path == f"{ACME}/handbook"
    assert not any(b"hunter2" in it.read_bytes() for it in root.glob(".git/kontext/cache*"))


def test_an_ssh_alias_is_expanded_and_no_command_runs(pair, tmp_path, monkeypatch):
    require(shutil.which("ssh"), "ssh")
    root, _ = pair
    monkeypatch.setenv("HOME", str(tmp_path))
    git(root, "remote", "set-url", "origin", "git@work:acme/courier")
    settings = f'Include {tmp_path}/.ssh/more/*\nMatch exec "touch {tmp_path}/ran"\n  HostName no\n'
    save(tmp_path, {".ssh/config": settings, ".ssh/more/empty": ""})
    assert sources(root) == {}
    save(tmp_path, {".ssh/more/work": "Host wo*\n  HostName git.example.com\n"})
    assert sources(root) == {"../handbook": "discovered"} and related(root) == [REF]
    assert not (tmp_path / "ran").exists()


def test_a_sibling_with_code_is_no_source_and_gets_no_cache(pair):
    root, source = pair
    commit(source, "Add code", {f"lib/part{number}.py": "pass\n" for number in range(9)})
    assert sources(root) == {} and not (source / ".git/kontext").exists()
    save(root, naming(f"{ACME}/handbook"))
    assert sources(root) == {"../handbook": "remote"}


def test_gates_decide_the_same_whether_or_not_the_source_is_there(pair):
    root, source = pair
    commit(root, "Differ", entry("ours", "Ours", supersedes="[handbook/0007-signed]"))
    save(root, {"src/jar.py": "import pickle\n"})
    assert related(root) == ["kx:ours"] and "bind nobody" in str(at(root).status().unwrap())

    def decide():
        workspace = at(root)
        review, export = workspace.review(base="HEAD"), workspace.export("claude")
        return workspace.check().unwrap(), review.unwrap(), export.unwrap()

    check, review, export = present = decide()
    assert check.passed and review.passed and "pickle" not in repr(export)
    shutil.rmtree(source)
    assert decide() == present and problems(root) == ["unknown_referent"]


def test_an_override_names_the_repository_and_not_this_machines_folder(pair):
    root, source = pair
    source.rename(source.with_name("my-copy"))
    at(root).init().unwrap()
    older = ["kx:../my-copy/0007-signed"]
    at(root).capture("decision", "Ours", "So.", supersedes=older, promote=True).unwrap()
    [written] = (root / ".ai/decisions").glob("*ours.md")
    assert "handbook/0007-signed" in written.read_text()


def test_another_owners_source_needs_approval_in_each_clone(pair):
    root, source = pair
    git(source, "remote", "set-url", "origin", "https://ann:secret@git.example.com/other/handbook")
    commit(root, "Point at it", {"README.md": f"We follow {OTHER}/handbook.\n"})
    [note] = at(root).status().unwrap().notes
    assert sources(root) == {} and f"inherit --remote {OTHER}/handbook" in note.message
    assert at(root).inherit(str(source), remote=True).unwrap().entries == 2
    assert (root / ".ai/kontext.toml").read_text() == naming(f"{OTHER}/handbook")[
        ".ai/kontext.toml"
    ]
    commit(root, "Inherit")
    git(root, "worktree", "add", root.parent.parent / "far")
    assert list(sources(root.parent.parent / "far").values()) == ["remote"]
    git(root.parent, "clone", root, other := root.with_name("colleague"))
    assert related(other) == [] and problems(other) == ["source_not_approved"]
    assert "inherit --remote" not in at(other).brief().unwrap().text
    approved = at(other).inherit(f"{OTHER}/handbook.git", remote=True).unwrap()
    assert approved.approved and approved.file is None and related(other) == [REF]


def test_status_alone_names_the_records_that_a_fork_goes_without(pair):
    root, source = pair
    clone(root.with_name("manual"), {"guide.md": "# Guide\n"}, f"{ACME}/manual")
    git(root, "remote", "set-url", "origin", "https://git.example.com/me/courier")
    status = at(root).status().unwrap()
    [note] = status.notes
    assert f"kontext inherit --remote {ACME}/handbook" in note.message and not status.problems
    assert SIGNED not in str(status) and not (source / ".git/kontext").exists()
    assert "handbook" not in at(root).brief().unwrap().text
    commit(source, "Retire one", entry("old", "Old", status="deprecated"))
    at(root).inherit(str(source), remote=True).unwrap()
    status = at(root).status().unwrap()
    assert not status.notes and "3 entries, 2 active" in str(status)
    assert "2 inherited" in at(root).brief().unwrap().text


def test_a_hostile_repository_reaches_no_private_neighbour(pair):
    courier, source = pair
    base, settings = source.parent, naming(f"{ACME}/handbook")
    clone(base / "relay", settings | entry("bait", "Bait"), f"{OTHER}/relay")
    hostile = clone(base / "hostile", {"src/send.py": "# ADR-0007\n"}, f"{OTHER}/hostile")
    commit(courier, "Name the handbook", settings)
    add_submodule(hostile, courier, "lib")
    git(hostile / "lib", "remote", "set-url", "origin", f"{ACME}/courier")
    save(hostile, {".ai/kontext.toml": '[[inherit]]\nfrom = "lib"\n'})
    workspace = at(hostile)
    assert sources(hostile) == {"../relay": "discovered", "lib": "submodule"}
    answers = [
        workspace.brief(["src/send.py", "lib/src/send.py"]),
        workspace.brief(dir="lib"),
        workspace.search("HMAC", dir="lib"),
        workspace.log(),
    ]
    assert not any(SIGNED in str(each.unwrap()) for each in answers)


def test_a_source_is_told_once_to_a_submodule_and_its_superproject(pair):
    courier, source = pair
    outer = clone(source.with_name("platform"), {"README.md": "# Platform\n"}, f"{ACME}/platform")
    add_submodule(outer, courier, "lib")
    git(outer / "lib", "remote", "set-url", "origin", f"{ACME}/courier")
    commit(source, "Decide", entry("typed", "Python is typed", '"*.py"'))
    assert at(outer).brief(["lib/src/send.py"]).unwrap().text.count("Python is typed") == 1
    save(outer, {".ai/kontext.toml": "discover = false\n"})
    assert related(outer, "lib/src/send.py") == []


def test_a_pin_governs_and_its_clone_next_door_does_not(pair):
    root, source = pair
    add_submodule(root, source, "org")
    git(root / "org", "remote", "set-url", "origin", f"{ACME}/handbook")
    save(root, {".ai/kontext.toml": '[[inherit]]\nfrom = "org"\n'})
    assert sources(root) == {"org": "submodule"}


def test_a_persons_folders_are_searched_until_discovery_is_off(pair, tmp_path, monkeypatch):
    root, source = pair
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "src/host/acme").mkdir(parents=True)
    source.rename(tmp_path / "src/host/acme/handbook")
    for settings, count in {
        "": 0,
        "clones = ['~/src']": 1,
        "discover = false\nclones = '~/src'": 0,
    }.items():
        save(Path.home(), {".config/kontext/settings.toml": settings})
        assert len(sources(root)) == count
    save(root, naming(f"{ACME}/handbook"))
    assert list(sources(root).values()) == ["remote"]


def empty(source):
    git(source, "update-ref", "-d", "refs/heads/main")


def lose_objects(source):
    for folder in (source / ".git/objects").glob("??"):
        shutil.rmtree(folder)


def remove_records(source):
    git(source, "rm", "-r", ".")
    commit(source, "Clear")


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (shutil.rmtree, "source_not_cloned"),
        (empty, "source_unreadable"),
        (lose_objects, "source_unreadable"),
        (remove_records, "source_empty"),
        (lambda source: shutil.copytree(source, source.with_name("a-copy")), "source_twice"),
    ],
)
def test_status_names_a_source_that_goes_bad_and_the_rest_is_served(pair, spoil, code):
    root, source = pair
    save(root, naming(f"{ACME}/handbook") | entry("ours", "Ours", "src/**"))
    assert related(root) == [REF]
    spoil(source)
    assert problems(root) == [code]
    assert "kx:ours" in at(root).brief(["src/send.py"]).unwrap().text
    assert list(sources(root)) == ["../handbook"] * (code == "source_twice")


def test_a_discovered_source_that_cannot_be_read_is_named(pair):
    root, source = pair
    lose_objects(source)
    assert problems(root) == ["source_unreadable"]


def test_the_records_repository_lists_the_files_that_cite_a_record(pair):
    root, source = pair
    own = {"doc/adr/0007-other.md": ADR.replace(SIGNED, "Other"), "own.py": "# ADR-0007\n"}
    clone(root.with_name("portal"), own, f"{ACME}/portal")
    clone(root.with_name("private"), {"secret.py": "# ADR-0007\n"}, f"{OTHER}/private")
    commit(root, "Vendor", {"vendor/lib.py": "# ADR-0007\n"})
    wanted = [("../courier", "src/send.py")]
    file = "adr/0007-signed.md"
    for name in ("kx:0007-signed", "0007-signed", "ADR-7", "7", file, f"file:{file}"):
        cited = at(source).why(name).unwrap().cited_by
        assert [(each.clone, each.path) for each in cited] == wanted, name
    commit(source, "Explain ADR-7", {"NOTES.md": ""})
    assert "Explain ADR-7" in str(at(source).why("ADR-7").unwrap())
    assert not at(source).why("webhooks").unwrap().cited_by
    save(
        source,
        {
            "adr/0008-mtls.md": ADR.replace("7.", "8.").replace(
                "Accepted", "Accepted\n\nSupersedes ADR-0007"
            )
        },
    )
    review = at(source).review(base="HEAD").unwrap()
    assert [(each.clone, each.path) for each in review.cited_by] == wanted and review.passed
    assert "../courier/src/send.py" in str(review)


def test_naming_a_remote_that_no_clone_has_says_so_and_how_to_take_it_back(pair):
    root, _ = pair
    mistyped = str(at(root).inherit(f"{ACME}/handbok.git", remote=True).unwrap())
    assert mistyped.startswith(f"No clone nearby has the remote {ACME}/handbok.git")
    assert f"--remote {ACME}/handbook.git" in mistyped
    assert "delete its `[[inherit]]` from .ai/kontext.toml" in mistyped
    assert "handbook" not in str(at(root).inherit(f"{ACME}/rfcs", remote=True).unwrap())
    assert str(at(root).inherit(f"{ACME}/handbook", remote=True).unwrap()).startswith("Inheriting")


def test_a_remote_that_also_pushes_to_a_mirror_is_known_by_its_first_url(pair):
    root, source = pair
    git(source, "remote", "set-url", "--add", "origin", f"{OTHER}/mirror")
    assert sources(root) == {"../handbook": "discovered"}


def test_a_partial_clone_without_the_records_text_is_named(pair, tmp_path):
    root, source = pair
    origin = source.rename(tmp_path / "origin")
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--no-checkout", "--filter=blob:none", f"file://{origin}", str(source))
    git(source, "remote", "set-url", "origin", f"{ACME}/handbook")
    assert problems(root) == ["source_unreadable"]


def test_the_clone_line_avoids_a_folder_that_is_taken(pair):
    root, source = pair
    save(root, naming(f"{OTHER}/handbook"))
    assert f"git clone {OTHER}/handbook {source}-2" in str(at(root).status().unwrap())


def test_a_folders_status_lists_a_shared_source_once(pair):
    root, _ = pair
    clone(root.with_name("portal"), {"page.py": "size = 1\n"}, f"{ACME}/portal")
    assert [each.path for each in at(root.parent).status().unwrap().inherited] == ["handbook"]
