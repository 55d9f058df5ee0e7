import pytest

import kontext as library
from kontext.domain.hosts.registry import HOSTS
from tests.integration.program import kontext
from tests.repos import add_submodule, commit, entry, git, new_repo, save

CARTS = entry("carts", "Carts expire", "src/cart/**")


@pytest.fixture
def root(tmp_path):
    return new_repo(tmp_path / "repo", {"src/cart/cart.ts": "", **CARTS})


def export(root, host="claude", **options):
    return library.open(root).unwrap().export(host, **options)


def written(root, host="claude"):
    export(root, host, write=True).unwrap()
    return {file: file.read_text() for file in sorted((root / HOSTS[host].rules.folder).iterdir())}


@pytest.mark.parametrize(
    ("host", "front"),
    [
        ("copilot", 'applyTo: "src/cart/**"'),
        ("cursor", "globs: src/cart/**\nalwaysApply: false"),
        ("claude", 'paths:\n  - "src/cart/**"'),
    ],
)
def test_accepted_entries_are_exported_and_not_served_twice(root, host, front):
    save(root, entry("idea", "An idea", "src/**", status="proposed") | entry("old", "Old", "src"))
    commit(root, "More", entry("new", "Be brief", supersedes="[old]"))
    workspace = library.open(root).unwrap()
    assert not export(root, host).unwrap().up_to_date and not git(root, "status", "--porcelain")

    general, scoped = written(root, host).values()

    assert scoped.startswith(f"---\n{front}\n---\n") and "Carts expire - So it was" in scoped
    assert "Be brief" in general and "An idea" not in general + scoped
    commit(
        root, "Export", {f"{HOSTS[host].rules.folder}/ours{HOSTS[host].rules.suffix}": "By hand\n"}
    )
    for focus in ([], ["src/cart/cart.ts"]):
        brief = workspace.brief(focus).unwrap().text
        assert brief.count(HOSTS[host].rules.folder) == 1 and "/ours." in brief
    kinds = {hit.kind for hit in workspace.search("carts expire").unwrap().hits}
    assert "decision" in kinds and "doc" not in kinds


def test_a_formatter_leaves_an_export_up_to_date(root):
    save(root, entry("carts", "Carts *do* expire", "src/cart/**"))
    [(file, text)] = written(root).items()
    file.write_text(text.replace('"', "'").replace("*do* ", "_do_\n  "))
    assert not export(root, check=True).unwrap()._has_failed()
    file.write_text(text.replace("src/cart/**", "src/cart/*"))
    assert export(root, check=True).unwrap()._has_failed()


def test_a_folder_is_rooted_for_claude_only_if_its_name_recurs(root):
    save(root, entry("carts", "Carts expire", 'src/**, "!src/gen/**", lib/**'))
    commit(root, "Nest", {"web/lib/a.ts": ""})
    [text] = written(root).values()
    assert '  - "src/**"\n  - "/lib/**"\n' in text
    assert "governs `src/**`, except `src/gen/**`, also `lib/**`." in text


def test_check_fails_until_the_files_follow_the_entries(root):
    [file] = written(root)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b" \r\n"))
    assert kontext(root, "export", "claude", "--check").returncode == 0
    ours = file.with_name("ours.md")
    ours.write_text("Files that start with <!-- Written by `kontext export claude` are not ours.")
    save(root, entry("carts", "Carts expire", "src/basket/**"))

    checked = kontext(root, "export", "claude", "--check")

    assert checked.returncode == 1 and f"Would remove {file.relative_to(root)}" in checked.stdout
    assert file.exists() and file not in written(root) and ours.exists()
    assert export(root, check=True).unwrap().up_to_date


@pytest.mark.parametrize("obstacle", ["unmarked", "link", "folder"])
def test_nothing_is_written_if_one_file_is_not_ours(root, obstacle):
    [file] = written(root)
    file.rename(root / "moved.md")
    match obstacle:
        case "unmarked":
            file.write_text("Ours now\n")
        case "link":
            file.symlink_to(root / "moved.md")
        case "folder":
            save(file, {"inner.txt": ""})
    commit(root, "Take it over", entry("first", "Comes first", "a/**"))
    assert export(root, write=True).failure().code == "file_in_the_way"
    assert not git(root, "status", "--porcelain")


def test_a_write_that_fails_takes_back_the_earlier_ones(root):
    commit(root, "Second", entry("second", "Second", "lib/**"))
    *_, last = written(root)
    save(root, entry("second", "Reworded", "lib/**") | entry("carts", "Reworded", "src/cart/**"))
    save(last.parent, {f".{last.name}.kontext-draft/blocks": ""})
    commit(root, "Reword", entry("first", "Comes first", "a/**"))
    assert last.name in export(root, write=True).failure().message
    assert not git(root, "status", "--porcelain")


def test_a_linked_rules_folder_is_followed_only_within_the_checkout(root, tmp_path):
    save(tmp_path, {"outside/keep": "", "repo/shared/keep": "", "repo/.claude/keep": ""})
    (root / ".claude/rules").symlink_to("../shared")
    (root / ".cursor").symlink_to(tmp_path / "outside")
    assert written(root) and (root / "shared/kontext").is_dir()
    assert export(root, "cursor", write=True).failure().code == "file_in_the_way"
    assert [each.name for each in (tmp_path / "outside").iterdir()] == ["keep"]


def test_an_entrys_words_import_no_file_and_carry_no_secret(root):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    save(root, entry("carts", "See @.env <!-- and me@example.org", "src/**", summary=token))
    [text] = written(root).values()
    assert r"See \@.env <\!-- and me@example.org" in text and token not in text


def test_only_entries_that_would_always_be_loaded_are_left_out(root):
    for number in range(80):
        save(root, entry(f"g{number}", "Everywhere") | entry(f"s{number}", "Scoped", "lib/**"))
    save(root, {".gitignore": ".claude/\n"})
    texts = written(root).values()
    whole = "".join(texts)
    assert max(map(len, texts)) < 4000 and whole.count("Scoped") == 80
    assert f"{80 - whole.count('Everywhere')} more are not listed" in whole
    assert [note.code for note in export(root).unwrap().notes] == ["left_out", "export_ignored"]


def refused(root, host="claude"):
    """The refusal of an export, which must have left every rules file as it was."""
    folder = root / HOSTS[host].rules.folder
    before = {file: file.read_bytes() for file in folder.iterdir()}
    refusal = export(root, host, write=True).failure()
    assert {file: file.read_bytes() for file in folder.iterdir()} == before
    return refusal


@pytest.mark.parametrize(
    ("host", "state", "change"),
    [
        ("claude", "committed", {}),
        ("cursor", "staged", entry("carts", "Reworded", "src/cart/**")),
        ("copilot", "new", entry("carts", "Carts expire", "src/cart/**", status="deprecated")),
    ],
)
@pytest.mark.parametrize(("old", "new"), [(".md)\n", ".md)\n- Ask Dana.\n"), ("So it", "Ask Dana")])
def test_an_uncommitted_edit_is_shown_and_kept(root, host, state, change, old, new):
    [(file, text)] = written(root, host).items()
    if state != "new":
        commit(root, "Export")
    file.write_text(text.replace(old, new))
    if state == "staged":
        git(root, "add", file)
    save(root, change | entry("first", "Comes first", "a/**"))

    refusal = refused(root, host)

    assert refusal.code == "would_lose_text"
    assert file.name in refusal.message and "Ask Dana" in refusal.message
    checked = export(root, host, check=True).unwrap()
    assert not checked.up_to_date and [note.code for note in checked.notes] == [refusal.code]
    commit(root, "Keep the edit in history")
    assert "Ask Dana" not in "".join(written(root, host).values())


def test_exports_follow_the_entries_with_no_commit_between(root):
    for title, paths in [("One", "src/**"), ("Two", "src/**"), ("Three", "lib/**")]:
        save(root, entry("carts", title, paths))
        [(file, text)] = written(root).items()
        assert title in text
        file.write_text(text, newline="\r\n")
    (root / ".ai/decisions/carts.md").unlink()
    assert not written(root)


@pytest.mark.parametrize("is_committed", [False, True])
def test_an_untouched_export_that_the_log_lacks_is_updated(root, is_committed):
    written(root)
    if is_committed:
        commit(root, "Export")
    (root / ".git/kontext/exported").unlink()
    save(root, entry("carts", "Reworded", "src/cart/**"))
    assert not export(root).unwrap().notes and "Reworded" in "".join(written(root).values())


def test_an_export_resolves_a_merge_conflict_in_its_file(root):
    git(root, "branch", "other")
    for name in ("ours", "theirs"):
        save(root, entry(name, f"By {name}", "src/cart/**"))
        [file] = written(root)
        commit(root, name)
        git(root, "switch", "other" if name == "ours" else "-")
    git(root, "merge", "other", check=False)
    assert "<<<<<<<" in file.read_text()
    text = written(root)[file]
    assert "By ours" in text and "By theirs" in text and "<<<<<<<" not in text


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (entry("carts", "Carts expire", "src/cart/**", tags="[open"), "never closed"),
        (entry("carts", "Carts expire", "src/cart/**", status="acceptd"), "`acceptd`"),
        ({".ai/decisions/carts.md": b"\0\1\2"}, "carts.md:1"),
        *(
            ({file: text.replace("---\n", typo, 1)}, "never opened")
            for file, text in entry("carts", "Carts expire", "src/cart/**").items()
            for typo in ("--\n", "", "---", "x---\n")
        ),
    ],
)
@pytest.mark.parametrize("neighbours", [{}, entry("other", "Shares the file", "src/cart/**")])
def test_the_rule_of_an_entry_with_a_typo_stays(root, damage, cause, neighbours):
    save(root, neighbours)
    written(root)
    save(root, damage)
    refusal = refused(root)
    assert refusal.code == "would_lose_rule" and cause in refusal.message


def test_paths_that_match_nothing_are_pointed_out(root):
    written(root)
    save(root, entry("carts", "Carts expire", "scr/**"))
    [note] = export(root, write=True).unwrap().notes
    assert note.code == "no_match" and "scr/**" in note.message


def test_mistakes_that_cost_no_rule_do_not_stop_an_export(root):
    written(root)
    save(root, entry("draft", "Draft", tags="[open") | {".ai/kontext.toml": "colour = 1\n"})
    (root / ".ai/decisions/carts.md").unlink()
    assert not written(root)


@pytest.mark.parametrize(
    "settings",
    [
        '[store]\nrecords = 5\n[[inherit]]\nfrom = "org"\n',
        '[store]\nrecrods = ["rules"]\n[[inherit]]\nfrom = "org"\n',
        '[store]\nrecords = ["rules"]\n[[inherit]]\nfrom = "ogr"\n',
        '[store]\nrecords = ["rules"]\n[[inherits]]\nfrom = "org"\n',
    ],
)
def test_rules_that_bad_settings_hide_stay(root, tmp_path, settings):
    add_submodule(root, new_repo(tmp_path / "org", entry("utc", "Use UTC", "lib/**")), "org")
    sound = '[store]\nrecords = ["rules"]\n[[inherit]]\nfrom = "org"\n'
    record = "# Be kind\n\nStatus: accepted\n\n## Decision\n\nAlways.\n"
    commit(root, "Configure", {".ai/kontext.toml": sound, "rules/kind.md": record})
    assert len(written(root)) == 3
    save(root, {".ai/kontext.toml": settings})
    assert refused(root).code == "would_lose_rule"
    save(root, {".ai/kontext.toml": ""})
    assert len(written(root)) == 1
