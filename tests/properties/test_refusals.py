import ast
import importlib
import re
import string
from pathlib import Path

import kontext
from kontext.app.workbench.wording import as_page_json
from kontext.domain.projects import reasons as project_reasons
from kontext.domain.projects.conversation import TurnEnd
from kontext.domain.projects.lifecycle import describe_failure
from kontext.domain.refusals import Reason, make_note

SOURCES = sorted(Path(kontext.__file__).parent.rglob("*.py"))


def test_every_refusal_is_given_the_facts_that_its_wording_names():
    """The type checker cannot see inside a template, so this does."""
    checked = 0
    for source in SOURCES:
        tree = ast.parse(source.read_text())
        tables = {
            alias.asname or alias.name: importlib.import_module(f"{node.module}.{alias.name}")
            for node in ast.walk(tree)
            if isinstance(node, ast.ImportFrom)
            for alias in node.names
            if alias.name == "reasons"
        }
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            table = tables.get(getattr(getattr(call.func, "value", None), "id", None))
            reason = getattr(table, getattr(call.func, "attr", ""), None)
            if isinstance(reason, Reason) and all(keyword.arg for keyword in call.keywords):
                fields = string.Formatter().parse(reason.cause + reason.next_step)
                named = {name for _, name, _, _ in fields if name}
                assert named <= {keyword.arg for keyword in call.keywords}, (
                    f"{source}:{call.lineno}"
                )
                checked += 1
    assert checked > 80


def test_a_fact_cannot_add_a_line_or_an_escape():
    refusal = Reason("code", "No {thing}.", "Try again.")(thing="a\nb\x1b[0m{x}")
    assert str(refusal) == "code: No a b\ufffd[0m{x}. Try again."


def test_no_advice_on_the_page_names_a_command_a_flag_or_an_argument():
    root = Path(kontext.__file__).parents[1]
    worded = (s for s in SOURCES if "domain" in s.parts and "Reason(" in s.read_text())
    modules = (".".join(source.relative_to(root).with_suffix("").parts) for source in worded)
    values = (each for name in modules for each in vars(importlib.import_module(name)).values())
    every = {each for each in values if isinstance(each, Reason)}
    assert len(every) > 250
    for reason in every:
        fields = string.Formatter().parse(reason.cause + reason.next_step)
        refusal = reason(**{name: "mode" for _, name, _, _ in fields if name})
        hint = as_page_json(refusal)["error"]["hint"]
        assert "`kontext mcp`" not in refusal.message
        if "git " in hint:  # git's own flags
            continue
        assert not re.search(r"(`|: )kontext |--\w|ctx_|`(inbox|dir|base|limit)\b", hint), hint
        if refusal.message.endswith(".") and refusal.hint[:1].isupper():
            assert as_page_json(make_note(refusal))["message"].endswith(hint)


def test_the_page_keeps_the_plain_advice_and_whatever_an_agent_said():
    archived = as_page_json(project_reasons.ARCHIVED(name="status", id="project-3"))["error"]
    assert (archived["message"], archived["hint"]) == (
        "Project `status` is archived.",
        "Restore it.",
    )
    said = describe_failure(project_reasons.AGENT_ERROR(name="x", cause="Bad `model`. Use --model"))
    assert as_page_json(TurnEnd("1", "failed", said, 0))["reason"] == said
