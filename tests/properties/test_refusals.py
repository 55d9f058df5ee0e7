import ast
import importlib
import string
from pathlib import Path

import kontext
from kontext.domain.refusals import Reason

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
