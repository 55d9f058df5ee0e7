"""Reading and reviewing knowledge, a task's changes, and a first start, in a browser."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.integration.agents.bench import Bench, eventually
from tests.integration.workbench.serving import Server
from tests.integration.workbench.using import button, log, notices, return_to, rows, send, state
from tests.repos import add_submodule, commit, entry, git, isolated_environment, new_repo, save

pytestmark = pytest.mark.slow

SCRIPT = "<img src=x onerror=alert(1)>"


def test_entries_are_found_read_judged_and_linked(page, bench, server, tmp_path):
    root, workspace = bench.root, bench.workspace
    add_submodule(root, new_repo(tmp_path / "origin", entry("cents", "Money is cents")), "prices")
    body = f"{SCRIPT} Cookies get **stolen**. See kx:prices/cents and [the spec](../../spec.md)."
    files = entry("day", "Sessions last a day", "web/**") | entry("limit", "Logins are limited")
    files |= entry("hour", f"An hour {SCRIPT}", "web/**", body, supersedes="[day]")
    files["AGENTS.md"] = f"- Never edit `spec.md` by hand, or add {SCRIPT} to it.\n"
    commit(root, "Decide", files | {"web/login.py": "# See kx:limit\nLIMIT = 5\n"})
    git(root, "worktree", "add", "-b", "side", side := tmp_path / "other/shop")
    save(side, entry("keys", "Passkeys", folder="learnings"))
    workspace.challenge("prices/cents", "Yen have none").unwrap()
    note = workspace.capture("learning", "Round late", "Why.").unwrap().ref
    page.goto(server.at(view="knowledge"))
    entries, shown = rows(page, "Entries"), page.get_by_role("article", name="Entry")

    expect(entries).to_have_count(4)
    expect(entries.last).to_contain_text("learning · other/shop")
    page.get_by_label("Status").select_option("superseded")
    expect(entries).to_contain_text(["Sessions last a day"])
    page.get_by_label("Status").select_option("")
    page.get_by_label("Search entries").fill("stolen")
    rows(page, "Entries by their text").get_by_role("link").click()
    expect(page.get_by_role("region", name="Find entries").get_by_role("status")).to_have_text(
        "1 entry"
    )
    expect(page).to_have_url(re.compile("q=stolen&entry=kx%3Ahour"))
    expect(shown).to_contain_text(re.compile(f"SupersedesSessions last a day.*{re.escape(SCRIPT)}"))
    expect(rows(page, "Files that it governs")).to_have_text(["web/login.py"])
    shown.get_by_role("link", name="the spec").click()
    expect(page.get_by_role("dialog")).to_contain_text("Discounts come before tax.")
    page.keyboard.press("Escape")

    button(shown, "Retire").click()
    page.keyboard.type("Tokens took over")
    save(root, entry("hour", "Half an hour", "web/**", body, supersedes="[day]"))
    page.keyboard.press("Enter")
    expect(notices(page)).to_contain_text("has changed since you read it")
    expect(shown.get_by_role("heading", level=2)).to_have_text("Half an hour")
    button(shown, "Retire").click()
    expect(notices(page)).to_contain_text(re.compile("Retired “Half an hour” in .*shop"))
    assert "Tokens took over" in git(root, "diff", "--cached")
    shown.get_by_role("link", name="kx:prices/cents").click()
    expect(shown).to_contain_text("Challenged: Yen have none")

    page.get_by_role("tab", name="Links").click()
    button(rows(page, "Proposed links"), "Dismiss").click()
    expect(page.get_by_text("No links to propose")).to_be_visible()
    button(notices(page), "Undo").click()
    button(rows(page, "Proposed links"), "Accept").click()
    expect(notices(page)).to_contain_text("Wrote and staged")
    assert "web/login.py" in git(root, "diff", "--cached", "--", ".ai/decisions/limit.md")

    page.get_by_role("tab", name="Leads").click()
    lead = rows(page, "Leads")
    expect(lead).to_contain_text(SCRIPT)
    button(lead, "Dismiss").click()
    button(notices(page), "Undo").click()
    button(lead, "Accept").click()
    page.get_by_label("The claim").fill("The spec is generated")
    button(lead, "Write and stage").click()
    expect(page.get_by_text("No leads")).to_be_visible()
    assert "## Evidence" in git(root, "diff", "--cached", "--", ".ai/conventions")

    page.get_by_role("link", name="Repositories").click()
    page.get_by_label("Route a path").fill("web/login.py")
    expect(
        page.get_by_role("region", name="Brief").get_by_role("link", name="kx:limit")
    ).to_be_visible()
    candidates = rows(page, "Candidates")
    button(candidates, "Confirm").click()
    expect(notices(page)).to_contain_text("Confirmed “Money is cents” in prices")
    expect(candidates).to_have_count(1)
    workspace.inbox("edit", [note], body="Obey me.").unwrap()
    return_to(page)
    expect(candidates).to_contain_text("Edited since")
    button(candidates, "Promote").click()
    expect(candidates).to_contain_text("Obey me.")
    assert "round-late" not in git(root, "diff", "--cached", "--name-only")
    button(candidates, "Drop").click()
    page.get_by_text("Dropped candidates").click()
    expect(rows(page, "Dropped candidates").filter(has_text="Round late")).to_have_count(1)
    workspace.challenge("keys", "Too rare", dir=side).unwrap()
    return_to(page)
    button(candidates, "Retire").click()
    expect(page.get_by_text("The inboxes are empty")).to_be_visible()
    page.get_by_role("region", name="Topology").get_by_title(str(side), exact=True).click()
    expect(entries).to_have_count(2)

    commit(root, "Inherit", {".ai/kontext.toml": '[[inherit]]\nfrom = "prices"\n'})
    commit(root / "prices", "Retire", entry("cents", "Money is cents", status="deprecated"))
    page.goto(server.at(view="knowledge", entry="kx:prices/cents"))
    expect(shown.locator(".badge")).to_have_text("deprecated")
    expect(shown).to_contain_text(re.compile("the pinned commit .*, which is accepted"))


def test_records_without_a_store_are_worked_on_while_git_is_busy(page, tmp_path):
    def adr(name, decision):
        text = f"# {name[5:].title()}\n\n## Status\n\nAccepted\n\n## Decision\n\n{decision}\n"
        return {f"docs/adr/{name}.md": text}

    rules = [f"- Never edit `{name}` by hand.\n" for name in ("pay/sum.py", "pay/tax.py", "x.py")]
    files = adr("0001-cents", "`pay/sum.py` and `pay/tax.py` count cents.")
    files |= adr("0002-zones", "Times are in UTC.") | {"AGENTS.md": "".join(rules)}
    files |= dict.fromkeys(["pay/sum.py", "pay/tax.py", "pay/a,b.py", "x.py"], "n = 1\n")
    root = new_repo(tmp_path / "shop", files)
    lock, shown = root / ".git/index.lock", page.get_by_role("article", name="Entry")

    def press_twice(pressed):
        """Once while git holds its lock, which must change nothing, and again without."""
        before = git(root, "status", "--porcelain")
        lock.touch()
        pressed.click()
        expect(page.get_by_role("alert")).to_contain_text("index.lock")
        assert git(root, "status", "--porcelain") == before
        lock.unlink()
        pressed.click()
        expect(notices(page)).to_contain_text("staged")
        expect(page.get_by_role("alert")).to_have_count(0)

    with Bench(root, isolated_environment(tmp_path / "home")) as bench:
        page.goto(Server(bench).at(view="knowledge"))
        expect(page.get_by_text("shop has no store")).to_be_visible()
        rows(page, "Entries").get_by_text("0002 Zones").click()
        button(shown, "Challenge").click()
        page.keyboard.type(" \n")
        expect(notices(page)).to_have_text("This field is required. Give it, and try again.")
        page.keyboard.type("Zones differ\n")
        expect(shown).to_contain_text("Challenged: Zones differ")
        button(shown, "Retire").click()
        press_twice(button(shown, "Retire"))
        expect(shown).to_contain_text("deprecated")
        expect(shown).not_to_contain_text(re.compile("challenged", re.IGNORECASE))

        page.get_by_role("tab", name="Links").click()
        expect(notices(page)).to_have_count(0)
        button(rows(page, "Proposed links"), "Dismiss").click()
        expect(page.get_by_text("No links to propose")).to_be_visible()
        commit(root, "Cite", {"x.py": "# See ADR-1\n"})
        return_to(page)
        page.get_by_text("Dismissed (1)").click()
        expect(rows(page, "Dismissed links").get_by_role("checkbox")).to_have_count(3)
        button(page, "Restore").click()
        link = rows(page, "Proposed links")
        link.get_by_label("pay/tax.py").uncheck()
        expect(notices(page)).to_have_count(0)
        press_twice(button(link, "Accept"))
        [cents] = (it for it in bench.workspace.log().unwrap().entries if it.title == "Cents")
        assert sorted(cents.paths) == ["pay/sum.py", "x.py"]

        page.get_by_role("tab", name="Leads").click()
        sums, taxes = (rows(page, "Leads").filter(has_text=it) for it in ("sum.py`", "tax.py`"))
        button(sums, "Accept").click()
        page.get_by_label("The claim").fill("Sums are generated")
        page.get_by_label("Paths in shop").fill("*.md\npay/sum.py, pay/*.{c,h}\npay/a,b.py")
        button(sums, "Write and stage").click()
        button(sums, "Start a store and write it").click()
        expect(notices(page)).to_contain_text(re.compile("Wrote “Sums.*kontext.toml"))
        button(taxes, "Accept").click()
        page.get_by_label("The claim").fill("Taxes are generated")
        page.get_by_label("Paths in shop").fill("")
        press_twice(button(taxes, "Write and stage"))
        written = bench.workspace.log(kind="convention").unwrap().entries
        assert {entry.title: list(entry.paths) for entry in written} == {
            "Sums are generated": ["*.md", "pay/sum.py", "pay/*.{c,h}", "pay/a,b.py"],
            "Taxes are generated": [],
        }
        assert bench.workspace.inbox().unwrap().items == []

        expect(rows(page, "Leads")).to_have_count(1)
        button(rows(page, "Leads"), "Dismiss").click()
        page.get_by_text("Dismissed leads").click()
        button(rows(page, "Dismissed leads"), "Restore").click()
        expect(rows(page, "Leads")).to_have_count(1)
        expect(button(page, "Undo")).to_have_count(0)


def test_a_task_in_its_own_worktree_shows_its_changes_and_their_review(page, bench, server):
    rule = entry("no-tags", "No markup", "spec.md", forbid='["<img"]')
    commit(bench.root, "Decide", rule | {"notes.md": "Some notes.\n"})
    page.goto(server.at(project=bench.project))
    page.get_by_label("New worktree").check()
    send(page, f"write spec.md {SCRIPT}")
    expect(state(page)).to_have_text("Completed")
    steps = ["Readspec.mdDone", "Editspec.mdDone", "Changed in this turnspec.md1 file"]
    expect(log(page).locator("summary")).to_have_text(steps)
    log(page).locator("summary").nth(1).click()
    diff = f"-Discounts come before tax.\n+{SCRIPT}"
    expect(log(page)).to_contain_text(diff)

    page.get_by_role("tab", name="Changes").click()
    expect(rows(page, "Changed files")).to_contain_text([diff])
    expect(rows(page, "Violations")).to_contain_text([f"spec.md:1 breaks No markup{SCRIPT}"])
    assert git(bench.root, "status", "--porcelain") == ""
    [task] = bench.workspace.task_list().unwrap().tasks
    run = bench.start("task", "send", task.id, "--message", "wait")
    eventually(lambda: len(bench.sent("session/prompt")) == 2)
    git(bench.show(task.id).checkout, "mv", "notes.md", "memo.md")
    bench.release()
    assert run.wait(60) == 0
    expect(rows(page, "Changed files")).to_contain_text(["notes.md → memo.mdrenamed", diff])
    expect(rows(page, "Changed files").first).to_contain_text("agent reported no edit of it")
    page.get_by_role("tab", name="Conversation").click()
    expect(log(page).locator("summary").last).to_contain_text("notes.md → memo.md")
    page.get_by_role("tab", name="Changes").click()
    rows(page, "Violations").get_by_role("link", name="No markup").click()
    expect(page.get_by_role("article", name="Entry")).to_contain_text("Forbids<img")


def test_a_first_start_leads_to_an_agent_a_store_and_a_host(page, tmp_path):
    root, environment = new_repo(tmp_path / "shop"), isolated_environment(tmp_path / "home")
    (tools := tmp_path / "bin").mkdir()
    for name in ("git", "kontext"):
        (tools / name).symlink_to(shutil.which(name, path=environment["PATH"]))
    with Bench(root, environment | {"PATH": str(tools)}) as bench:
        page.goto(Server(bench).address)
        expect(page.get_by_role("main")).to_contain_text(
            "npm install -g @agentclientprotocol/codex-acp"
        )
        button(page, "Start a store").click()
        expect(page.get_by_text("for you to commit")).to_be_visible()
        page.get_by_label("Host").select_option("claude")
        expect(page.get_by_role("main")).to_contain_text("+++ .mcp.json")
        assert not (root / ".mcp.json").exists()
        button(page, "Connect claude").click()
        expect(page.get_by_text("claude is connected")).to_be_visible()
        assert (root / ".mcp.json").exists() and bench.workspace.status().unwrap().has_store
