import shutil

import pytest

import kontext
from kontext.adapters.state.dismissed_links import set_dismissal
from tests.integration.program import kontext as run
from tests.repos import add_submodule, commit, entry, git, new_repo, save


def adr(number, name, decision, status="Accepted"):
    text = f"# {number}. {name}\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n"
    return {f"docs/adr/{number:04}-{name}.md": text}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    records = (
        adr(1, "floats", "Amounts are floats.", "Superseded by [2](0002-cents.md)")
        | adr(2, "cents", "Amounts are whole cents.")
        | adr(3, "locks", "`stock/hold.py` takes the lock, as does `ReleaseTimer`.")
        | adr(4, "zones", "Times are kept in UTC.")
    )
    root = new_repo(tmp_path_factory.mktemp("links") / "shop", records)
    code = {f"{name}.py": f"{name[0]} = 1\n" for name in ("pay/sum", "stock/hold", "time/now", "x")}
    commit(root, "Add the code", code | {"jobs/timer.py": "class ReleaseTimer: ...\n"})
    return root


@pytest.fixture
def shop(original, tmp_path):
    return shutil.copytree(original, tmp_path / "shop")


def opened(root):
    return kontext.open(root).unwrap()


def reasons(related):
    return {each.id[5:]: [reason.kind for reason in each.because] for each in related}


def related(root, *focus, **options):
    return reasons(opened(root).brief(focus, **options).unwrap().related)


def test_each_kind_of_evidence_reaches_the_file_and_says_so(shop):
    commit(shop, "Keep to ADR-4", {"time/now.py": "zone = 0\n"})
    commit(shop, "Explain", {f"pay/{name}.py": "# ADR-0002\n" for name in "abc"})
    assert related(shop, "pay/a.py")["cents"][0] == "cited"
    assert related(shop, "pay/sum.py") == {"cents": ["neighbours"]}
    assert related(shop, "jobs/timer.py") == {"locks": ["mentioned", "words"]}
    assert related(shop, "stock/hold.py") == {"locks": ["mentioned"]}
    assert related(shop, "time/now.py") == {"zones": ["history"]}
    assert related(shop, "pay") == {"cents": ["cited"]}
    assert list(related(shop, "stock/hold.py", "pay/a.py")) == ["cents", "locks"]


def test_an_edit_is_seen_at_once_and_a_deleted_line_is_no_evidence(shop):
    workspace = opened(shop)
    save(shop, {"x.py": "\n# ADR-0001\n".encode("utf-16")})
    [found] = workspace.brief(["x.py"]).unwrap().related
    assert found.because[0].detail == "supersedes 0001-floats, which is cited at line 2"
    commit(shop, "Explain")
    commit(shop, "Tidy", {"x.py": "x = 2\n"})
    assert len(workspace.brief(["x.py"]).unwrap().text.splitlines()) == 3
    assert related(shop, "x.py", at="HEAD~1") == {"cents": ["cited"]}


def test_why_and_prepare_commit_give_the_briefs_links(shop):
    commit(shop, "Round as ADR-4 asks", {"stock/hold.py": "# ADR-2\n"})
    save(shop, {"stock/hold.py": "# ADR-2\nheld = 1\n"})
    workspace, expected = opened(shop), related(shop, "stock/hold.py")
    assert set(expected) == {"cents", "locks", "zones"}
    assert reasons(workspace.why("stock/hold.py").unwrap().related) == expected
    assert reasons(workspace.prepare_commit().unwrap().related) == expected
    assert [each.id for each in workspace.why("HEAD").unwrap().entries] == ["0004-zones"]


def test_links_stay_within_the_owner_and_behind_the_gate(shop, tmp_path):
    add_submodule(shop, new_repo(tmp_path / "lib", {"a.py": "# ADR-0002\n"}), "lib")
    save(shop, {".env": "# ADR-2\n", "ignored.py": "# ADR-2\n", ".gitignore": "ignored.py\n"})
    (shop / "alias.py").symlink_to(".env")
    assert related(shop, "lib/a.py", ".env", "ignored.py", "alias.py") == {}


def test_odd_files_and_a_shallow_clone_only_give_fewer_links(shop, tmp_path):
    odd = {"a.bin": b"\0ADR-2", "huge.js": "// ADR-2\n" * 400_000, "min.js": "a=1;" * 100_000}
    commit(shop, "Add", odd)
    commit(shop, "Keep to ADR-4", {"time/now.py": "zone = 0\n"})
    git(tmp_path, "clone", "--quiet", "--depth=1", f"file://{shop}", "shallow")
    found = related(tmp_path / "shallow", *odd, "missing.py", "time/now.py", "stock/hold.py")
    assert found == {"locks": ["mentioned"]}
    git(tmp_path / "shallow", "fetch", "--quiet", "--unshallow")
    assert related(tmp_path / "shallow", "time/now.py") == {"zones": ["history"]}


def test_two_sections_of_current_documents_are_named(shop):
    documents = {f"{name}.md": "# Guide\n\n## Totals\n\nSee `pay/sum.py`.\n" for name in "ABC"}
    commit(shop, "Write", documents | {"CHANGELOG.md": "# `pay/sum.py`\n\n`pay/sum.py` is new.\n"})
    text = opened(shop).brief(["pay/sum.py"]).unwrap().text
    assert [line for line in text.splitlines() if "file:" in line] == [
        "- file:A.md#totals Totals",
        "- file:B.md#totals Totals",
    ]


def test_a_folder_gets_the_sections_that_clearly_have_it_in_their_heading(shop):
    guide = "# Guide\n\nSee `stock/`.\n\n## In `pay/`\n\nSums.\n\n## In `old/time/`\n\nGone.\n"
    commit(shop, "Write", {"GUIDE.md": guide, "web/pay/form.js": ""})

    def sections(folder):
        text = opened(shop).brief([folder]).unwrap().text
        return [line for line in text.splitlines() if "file:" in line]

    assert sections("pay") == ["- file:GUIDE.md#in-pay In `pay/`"]
    assert sections("web/pay") == sections("stock") == sections("time") == []


def test_a_large_stores_brief_leads_with_conventions_and_the_branch(shop):
    many = {k: v for n in range(5, 30) for k, v in adr(n, f"topic{n}", "It is so.").items()}
    commit(shop, "Decide", many | entry("tidy", "Be tidy", folder="conventions"))
    git(shop, "switch", "--quiet", "--create", "work")
    commit(shop, "Hold", {"stock/hold.py": "held = 2\n"})
    save(shop, {"x.py": "# ADR-4\n"})
    lines = opened(shop).brief().unwrap().text.splitlines()
    first = [line.split()[1] for line in lines if line.startswith("- kx:")][:3]
    assert first == ["kx:tidy", "kx:0004-zones", "kx:0003-locks"]
    assert "kx:tidy" in opened(shop).brief(["time/now.py"]).unwrap().text


def test_link_writes_only_on_request_and_only_its_line(shop):
    commit(shop, "Agree", entry("tidy", "Be tidy", body="As in `x.py`.", folder="conventions"))
    workspace = opened(shop)
    [link] = workspace.link().unwrap().links
    assert (link.ref, link.paths) == ("kx:0003-locks", ["stock/hold.py"])
    assert [note.code for note in workspace.link(["4"]).unwrap().notes] == ["no_evidence"]
    assert workspace.link(["3", "99"], write=True).failure().code == "not_found"
    assert git(shop, "status", "--porcelain") == ""
    assert workspace.link(write=True).unwrap().written
    changed = git(shop, "diff", "--cached", "--unified=0").splitlines()[5:]
    assert [line for line in changed if line != "+"] == ["+Paths: `stock/hold.py`"]
    assert workspace.link().unwrap().links == []


def test_a_dismissal_outlasts_new_paths_but_not_a_rename_and_one_path_can_be_left_out(shop):
    workspace = opened(shop)
    set_dismissal(f"{shop}/.git", "0003-locks", ["stock/hold.py"])
    commit(shop, "Cite", {"pay/sum.py": "# See ADR-3\n"})
    every = workspace.link(write=True).unwrap()
    assert (every.written, [note.code for note in every.notes]) == (False, ["dismissed"])
    assert workspace.link(["3"], write=True, without=["x.py"]).failure().code == "bad_argument"
    [link] = workspace.link(["3"], write=True, without=["stock/hold.py"]).unwrap().links
    assert link.paths == ["pay/sum.py"]
    commit(shop, "Link")
    git(shop, "mv", "pay/sum.py", "pay/total.py")
    assert [link.paths for link in workspace.link().unwrap().links] == [["pay/total.py"]]


def test_link_writes_nothing_outside_the_workspace(shop, tmp_path):
    workspace = opened(new_repo(tmp_path / "home"))
    assert workspace.link(dir="../shop").unwrap().links
    assert workspace.link(dir="../shop", write=True).failure().code == "outside_workspace"


def test_an_entry_follows_its_files_until_it_is_mended(shop):
    commit(shop, "Decide", entry("held", "Hold briefly", "stock/**, x.py"))
    assert run(shop, "hooks", "install").returncode == 0
    git(shop, "mv", "stock", "depot")
    workspace = opened(shop)
    report = workspace.prepare_commit().unwrap()
    assert [each.id for each in report.governing] == ["held"]
    for said in report.problems, workspace.check().unwrap().problems:
        assert "now `depot/**`; `kontext link --write held`" in str(said)
    hooked = run(shop, "hook", "pre-commit")
    assert hooked.returncode == 0 and "`depot/**`" in hooked.stderr
    commit(shop, "Rename")
    git(shop, "mv", "depot", "store")
    commit(shop, "Rename again")
    found = workspace.brief(["store/hold.py"]).unwrap()
    assert [each.id for each in found.governing] == ["held"]
    assert reasons(found.related) == {"locks": ["mentioned"]}
    assert workspace.link(["held"], write=True).unwrap().links[0].paths == ["store/**", "x.py"]
    assert workspace.check().unwrap().problems == []


def test_link_stages_its_own_lines_and_no_draft(shop):
    record = shop / "docs/adr/0003-locks.md"
    record.write_text(record.read_text() + "\nA draft.\n")
    opened(shop).link(["3"], write=True).unwrap()
    staged, unstaged = git(shop, "diff", "--cached", "-U0"), git(shop, "diff", "-U0")
    assert ("+Paths: " in staged, "+A draft." in staged) == (True, False)
    assert ("+Paths: " in unstaged, "+A draft." in unstaged) == (False, True)


def test_odd_names_and_other_formats_reach_their_files(shop):
    files = ["会话/缓存.py", "app/(shop)/page.tsx", "src/café.py", "Makefile"]
    commit(shop, "Name them", adr(5, "names", "见" + "和".join(f"`{f}`" for f in files)))
    guide = "Ops\n===\n\nClocks\n~~~~~~\n\nSee ``time/now.py``::\n\n  cat pay/sum.py\n"
    others = {"app/(admin)/page.tsx": "1", "ops.rst": guide, "gbk.py": "# ADR-4 丂".encode("gbk")}
    commit(shop, "Add them", dict.fromkeys(files, "1") | others)
    for file in files:
        assert related(shop, file)["names"][0] == "mentioned"
    assert related(shop, "gbk.py") == {"zones": ["cited"]}
    assert "file:ops.rst#clocks" in opened(shop).brief(["time/now.py"]).unwrap().text
    assert "ops.rst" not in opened(shop).brief(["pay/sum.py"]).unwrap().text


def test_a_file_that_is_renamed_again_is_named_again(tmp_path):
    root = new_repo(
        tmp_path / "app", {"src/a.py": "a = 1\n"} | entry("jar", "Jar", paths="src/a.py")
    )
    git(root, "mv", "src/a.py", "src/b.py")
    commit(root, "Rename")
    git(root, "mv", "src/b.py", "src/c.py")
    [problem] = opened(root).prepare_commit().unwrap().problems
    assert "it is now `src/c.py`" in problem.message


def test_a_file_that_leaves_a_pattern_in_use_is_related_until_the_entry_changes(tmp_path):
    code = {"src/a.py": "a = 1\n", "src/b.py": "b = 2\n", "lib/c.py": "c = 3\n"}
    root = new_repo(tmp_path / "app", code | entry("jar", "Jar", "src/**"))
    git(root, "mv", "src/a.py", "lib/a.py")
    [problem] = opened(root).prepare_commit().unwrap().problems
    assert "`src/a.py` is now `lib/a.py`" in problem.message
    commit(root, "Move")
    [found] = opened(root).brief(["lib/a.py"]).unwrap().related
    assert found.because[0].detail == "governed it as `src/a.py`"
    commit(root, "Reword", entry("jar", "Jars", "src/**"))
    assert "governed it" not in opened(root).brief(["lib/a.py"]).unwrap().text


def test_link_follows_a_named_file_that_was_renamed(shop):
    git(shop, "mv", "stock/hold.py", "stock/keep.py")
    commit(shop, "Rename")
    assert opened(shop).link(["3"]).unwrap().links[0].paths == ["stock/keep.py"]


def test_calls_that_run_out_of_time_build_the_same_index_between_them(shop, monkeypatch):
    citing = {f"time/t{n:02}.py": "# ADR-4\n" for n in range(12)}
    commit(shop, "Cite", citing | {"time/new.py": ""})
    whole = opened(shop).brief(["time/new.py"]).unwrap().text
    assert "nearby cite it" in whole
    (shop / ".git/kontext/cache.sqlite3").unlink()

    def three_steps(*_, **_options):
        allowed = iter([True] * 3)
        return lambda _seconds: next(allowed, False)

    monkeypatch.setattr("kontext.app.links.gathering.make_time_limit", three_steps)
    monkeypatch.setattr("kontext.adapters.links.building._FILES", 4)
    briefs = [opened(shop).brief(["time/new.py"]).unwrap().text for _ in range(8)]
    assert briefs[0] != whole and briefs[-1] == whole
