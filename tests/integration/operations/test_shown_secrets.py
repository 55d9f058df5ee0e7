"""A secret in a commit's message, a document or an entry is in no answer, and finds no hit."""

import json
import re

import pytest

import kontext
from kontext.app.table import perform
from kontext.app.workbench.operations.entry import EntryRequest
from tests.integration import program
from tests.repos import commit, entry, git, new_repo, save

TAIL = "q8Zr4Lm2Vb7Nc1Xd5Kf9Hs3Jt6Wy0PaEuIo"
PLACES = {"title", "summary", "clause", "heading", "section", "subject", "message", "status"}


def token(place):
    return f"ghp_{place}{TAIL}"


def find_tokens(text):
    return set(re.findall(f"(?i)ghp_([a-z]+){TAIL}", text))


@pytest.fixture
def app(tmp_path):
    clauses = [
        f"- `src/pay.py` sends {token('clause')}.",
        "- `src/a.py` waits.",
        "- `src/b.py` too.",
    ]
    record = "\n".join(["# 1. Send it", "", "Status: accepted", "", "## Decision", "", *clauses])
    title, body = f"Pay with {token('title')}", f"We use {token('summary')}."
    rule = entry("pay", title, "src/**", body, forbid="[two]", tags=f"[{token('tag')}]")
    rule |= entry("odd", "Odd", "src/**", status=token("status"))
    document = f"# Deploy {token('heading')}\n\nRun `src/pay.py` with {token('section')}.\n"
    files = {"docs/adr/0001-send-it.md": record, "docs/pay.md": document}
    root = new_repo(tmp_path / "app", rule | files | {"src/pay.py": "# ADR-1\none\n"})
    message = f"Fix the crash with {token('subject')}\n\nIt expired, unlike {token('message')}."
    commit(root, message, {"src/pay.py": "# ADR-1\ntwo\n"})
    return root


def ask_everything(root):
    workspace = kontext.open(root).unwrap()
    answers = [
        workspace.brief(),
        workspace.brief(focus=["src/pay.py"]),
        workspace.log(),
        workspace.drift(base="HEAD~1"),
        workspace.review(replay="pay"),
        *map(workspace.why, ["src/pay.py", "src/pay.py:2", "HEAD", "HEAD~1..HEAD", "the crash"]),
        *map(workspace.search, ["pay", "expired"]),
    ]
    return "\n".join(f"{each.unwrap()}\n{each.unwrap()!r}" for each in answers)


def test_no_answer_or_hook_has_one(app):
    event = {"hook_event_name": "PostToolUse", "session_id": "s", "cwd": str(app)}
    event |= {"tool_name": "Read", "tool_input": {"file_path": str(app / "src/pay.py")}}
    told = program.kontext(app, "hook", "--host", "claude", stdin=json.dumps(event)).stdout
    assert "Pay with [redacted: github-token]" in told
    assert find_tokens(told + ask_everything(app)) == set()


def test_a_search_cannot_test_a_guess(app):
    search = kontext.open(app).unwrap().search
    assert search("expired").unwrap().hits
    assert not [place for place in (*PLACES, "tag") if search(place + TAIL).unwrap().hits]


def test_what_was_cached_follows_the_list_of_allowed_values(app):
    ask_everything(app)
    save(app, {".ai/kontext.toml": '[secrets]\nallow = ["ghp_*"]\n'})
    assert find_tokens(ask_everything(app)) == PLACES
    save(app, {".ai/kontext.toml": ""})
    assert find_tokens(ask_everything(app)) == set()


def test_the_page_shows_none_in_a_record_that_is_not_markdown(app):
    head = "Send\n====\n\nStatus\n------\n\nAccepted\n\nDecision\n--------\n\n"
    save(app, {"docs/adr/0002-send.rst": f"{head}Use {token('body')}.\n"})
    shown = perform(kontext.open(app).unwrap()._session, EntryRequest("kx:0002-send")).unwrap()
    assert shown.html is None and "Use [redacted: github-token]." in shown.text


def test_a_finding_quotes_none_and_no_part_of_one(tmp_path):
    whole, cut = token("whole"), f"{'a' * 30} {token('cut')}"
    lines = [f"{name}: {it}" for name in ("status", "date", "kind") for it in (whole, cut)]
    lines += [f"forbid: ['({it}']" for it in (whole, f"{'a' * 20}{cut}")]
    lines += [f"{name}: [{whole}]" for name in ("paths", "supersedes")]
    files = {
        f".ai/decisions/{number}.md": f"---\ntitle: T{number}\n{line}\n---\n[[{whole}]]\n"
        for number, line in enumerate(lines)
    }
    root = new_repo(tmp_path / "app")
    save(root, files | {".ai/kontext.toml": f'discover = "{cut}"\nuse {cut}\n'})
    git(root, "add", "--all")
    workspace = kontext.open(root).unwrap()
    answers = workspace.check(), workspace.check(staged=True), workspace.review(staged=True)
    for answer in (each.unwrap() for each in answers):
        assert "[redacted: github-token]" in str(answer.problems)
        assert "ghp_" not in str(answer.problems)
    assert "ghp_" not in str(workspace.status().unwrap())
