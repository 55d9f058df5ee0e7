"""Keeping projects, and the Repositories view, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.integration.agents.bench import INSTRUCTIONS, Bench
from tests.integration.workbench.serving import Server
from tests.integration.workbench.using import box, button
from tests.repos import commit, git, isolated_environment

pytestmark = pytest.mark.slow

SCRIPT = "<img src=x onerror=alert(1)><script>alert(1)</script>"


def test_a_project_is_made_from_the_keyboard_and_found_archived_and_restored(page, server):
    page.set_viewport_size({"width": 800, "height": 700})
    page.goto(server.address)
    keys, projects = page.keyboard, page.get_by_role("navigation", name="Projects")
    button(page, "New project").press("Enter")
    expect(page.get_by_role("radio", name="Empty")).to_be_checked()
    keys.type(SCRIPT + "W" * 100)
    for key in ("Tab", "ArrowDown", "Shift+Tab", "Enter"):
        keys.press(key)
    expect(page.get_by_role("heading", level=1)).to_contain_text(SCRIPT)
    page.get_by_role("checkbox", name="Agree on the behaviour").press("Space")
    page.get_by_label("New todo").press_sequentially("Ship it\n")
    expect(page.get_by_role("list", name="Todos").get_by_role("listitem")).to_have_count(4)
    page.get_by_role("tab", name="Plan").press("ArrowLeft")
    expect(page.get_by_role("tabpanel")).to_contain_text("done Agree on the behaviour")
    assert page.evaluate("document.documentElement.scrollWidth") == 800
    button(page, "Configuration panel").press("Enter")
    expect(page.get_by_label("Revision")).to_be_focused()
    keys.press("Escape")
    expect(button(page, "Configuration panel")).to_be_focused()

    page.get_by_label("Search projects").fill("proj")
    expect(projects).to_contain_text("No project matches")
    page.get_by_label("Search projects").fill("ship")
    expect(projects.get_by_role("listitem")).to_have_count(1)
    button(page, "Archive").press("Enter")
    expect(projects).to_contain_text("No project matches")
    expect(box(page)).to_have_count(0)
    page.get_by_label("Show archived").press("Space")
    expect(projects.get_by_role("listitem")).to_contain_text("Archived")
    button(page, "Restore").press("Enter")
    expect(box(page)).to_be_visible()


def test_pins_move_only_on_request_and_old_revisions_stay_readable(page, bench, server):
    commit(bench.root, "Teach", {"tax/SKILL.md": SCRIPT})
    bench.define('connectors.tracker.command = ["tracker-mcp"]')
    page.goto(server.at(project=bench.project))
    panel = page.get_by_role("complementary", name="Configuration")
    revision, instructions = panel.get_by_label("Revision"), panel.get_by_label("Instructions")
    button(panel, "Add skill").click()
    page.keyboard.type("spec.md\n")
    expect(page.get_by_role("alert")).to_contain_text("SKILL.md")
    page.get_by_label("Path or search").fill("tax")
    page.get_by_role("option", name="tax/SKILL.md").click()
    button(panel, "Add tracker").click()
    expect(revision).to_have_value("3")

    commit(bench.root, "Teach better", {"tax/SKILL.md": "Newer."})
    instructions.fill("Be terse.")
    button(panel, "Save instructions").click()
    expect(revision).to_have_value("4")
    button(panel, "tax/SKILL.md").click()
    expect(page.get_by_role("dialog")).to_contain_text(SCRIPT)
    page.keyboard.press("Escape")
    expect(button(panel, "tax/SKILL.md")).to_be_focused()
    button(panel, "Add skill").click()
    page.keyboard.type("tax/SKILL.md\n")
    expect(panel).to_contain_text("keeps its earlier pin. Update it to latest.")
    button(panel, "Update to latest").click()
    expect(revision).to_have_value("5")
    expect(panel).not_to_contain_text(re.compile("newer revision|earlier pin"))

    revision.select_option("1")
    expect(instructions).to_have_value(INSTRUCTIONS)
    expect(instructions).not_to_be_editable()


@pytest.mark.variant
def test_repositories_are_drawn_paths_routed_and_candidates_reviewed(page, estate, tmp_path):
    with Bench(estate.app, isolated_environment(tmp_path / "home")) as bench:
        for title, path in [("Round late", "billing/lib/invoice.py"), ("Hash it", "web/login.py")]:
            note = ["--kind", "decision", "--title", title, "--body", f"**Why** {SCRIPT}"]
            bench.answer(
                "capture", *note, "--path", path, "--status", "proposed", "--verify", "true"
            )
        bench.workspace.capture("learning", "Dark is default", dir=estate.theme).unwrap()
        page.goto(Server(bench).address)
        page.get_by_role("link", name="Repositories").click()
        topology = page.get_by_role("region", name="Topology")
        expect(topology.get_by_role("listitem")).to_have_count(8)
        expect(topology.get_by_title(str(estate.theme))).to_contain_text("No knowledge")
        page.get_by_label("Route a path").press_sequentially("lib/post.py")
        expect(page.get_by_text("Owned by billing/ledger (submodule), as lib/post")).to_be_visible()
        expect(topology.locator("[aria-current]")).to_contain_text("billing/ledger")

        candidates = page.get_by_role("list", name="Candidates").get_by_role("listitem")
        rounding, hashing = (candidates.filter(has_text=title) for title in ("Round", "Hash"))
        for effect in ("Status: proposed", "Verify: true"):
            expect(rounding.get_by_text(effect)).to_be_visible()
        rounding.get_by_text("Round late").click()
        expect(rounding).to_contain_text(f"Why {SCRIPT}")
        button(rounding, "Promote").click()
        expect(page.get_by_text(re.compile("in billing: .* is staged"))).to_be_visible()
        assert "round-late" in git(estate.billing, "diff", "--cached", "--name-only")
        button(hashing, "Drop").click()
        expect(hashing).to_have_count(0)
        button(page, "Undo").click()
        expect(hashing).to_have_count(1)
        button(candidates.filter(has_text="Dark"), "Promote").click()
        button(candidates, "Start a store and write it").click()
        expect(page.get_by_text(re.compile("Promoted “Dark is default”"))).to_be_visible()
