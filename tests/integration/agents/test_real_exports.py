"""Exported rules, as the hosts themselves load them where there is no hook and no server."""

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


def exported(tmp_path, host):
    root = new_repo(tmp_path.resolve() / "shop", FILES)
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


def test_copilot_is_given_the_general_rules_and_where_the_others_apply(tmp_path):
    root = exported(tmp_path, "copilot")
    with StandInModel() as model:
        Copilot(tmp_path / "home", model, root).ask(root, "Look around")
    given = model.requests[0].text
    assert "Be brief" in given and "Not for the model" not in given
    assert "src/**" in given and ".github/instructions/kontext/src-" in given
