"""Exported rules, as the hosts themselves load them where there is no hook and no server."""

import re
import time

import pytest

import kontext
from tests.agents.headless import Claude, Copilot
from tests.agents.model import StandInModel
from tests.repos import entry, new_repo

pytestmark = pytest.mark.slow

FILES = {
    **dict.fromkeys(["lib/src/other.ts", "src/cart.ts", "app/(shop)/[id]/page.tsx"], "code\n"),
    "private.txt": "Not for the model\n",
    **entry("all", "Be brief, as @../../../private.txt says"),
    **entry("carts", "Carts expire", "src/**"),
    **entry("pages", "Pages are static", '"app/(shop)/[id]"'),
}


def exported(tmp_path, host, more=()):
    root = new_repo(tmp_path.resolve() / "shop", FILES | dict(more))
    kontext.open(root).unwrap().export(host, write=True).unwrap()
    return root


def test_claude_loads_a_rule_with_the_first_file_that_it_governs(tmp_path):
    root = exported(tmp_path, "claude")
    with StandInModel() as model:
        claude = Claude(tmp_path / "home", model, root)
        model.script(*([claude.read(root / file)] for file in [*FILES][:3]))
        claude.ask(root, "Look around")
    titles = ["Be brief", "Carts expire", "Pages are static"]
    told = [[title for title in titles if title in request.text] for request in model.requests]
    assert told == [titles[:1], titles[:1], titles[:2], titles]
    assert "Not for the model" not in model.requests[-1].text


def wait_for_transcript(host, request):
    """A host writes it a moment later, which is still before a real model has answered."""
    loaded = re.findall(r"Contents of (\S+/rules/kontext/\S+\.md)", request.text)
    loaded += re.findall(r"Custom instructions from \S+", request.text)
    for _ in range(200):
        written = "".join(file.read_text() for file in host.home.glob(".c*/*/*/*.jsonl"))
        if all(file in written for file in loaded):
            return
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("kind", "without_rules"),
    [
        (Claude, ["--settings", '{"claudeMdExcludes": ["**/rules/**"]}']),
        pytest.param(Copilot, ["--no-custom-instructions"], marks=pytest.mark.variant),
    ],
    ids=["claude", "copilot"],
)
def test_with_hooks_an_exported_entry_is_heard_once_even_with_rules_turned_off(
    tmp_path, kind, without_rules
):
    general = entry("short", "Lines are short", kind="convention")
    root = exported(tmp_path, kind.name, general)
    kontext.open(root).unwrap().connect(kind.name, write=True, hooks=True).unwrap()
    titles = ["Lines are short", "Carts expire - "]  # The brief has only the second's title.

    def count(*options):
        with StandInModel() as model:
            host = kind(tmp_path / f"home{len(options)}", model, root)
            model.on_request = lambda request: wait_for_transcript(host, request)
            model.script([host.read(root / "src/cart.ts")], [host.write(root / "src/new.ts")])
            host.run(root, *options, *host.options, "Look around")
        (root / "src/new.ts").unlink()
        return [[request.text.count(title) for title in titles] for request in model.requests]

    assert count() == [[1, 0], [1, 1], [1, 1]]
    assert count(*without_rules)[-1] == [1, 1]


def test_copilot_is_given_the_general_rules_and_where_the_others_apply(tmp_path):
    root = exported(tmp_path, "copilot")
    with StandInModel() as model:
        Copilot(tmp_path / "home", model, root).ask(root, "Look around")
    given = model.requests[0].text
    assert "Be brief" in given and "Not for the model" not in given
    assert "src/**" in given and ".github/instructions/kontext/src-" in given
