"""The permission rules that make OpenCode ask first, and keep every denial of the user's.

OpenCode gives each of its agents a list of rules, and the last one that matches decides. A plain
`ask` at the end would therefore undo a `deny`. So the rules are repeated at the end instead, in
their order, with each `allow` turned into `ask`.
"""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from kontext.domain.projects.agents import OPENCODE_ASKING_MODE

Permissions = Mapping[str, str | Mapping[str, str]]
"""As in OpenCode's configuration: for each permission, an action, or actions by pattern."""

_ASKED_FOR = ("edit", "bash", "task")


class Rule(NamedTuple):
    permission: str
    pattern: str
    action: str


def plan_permissions(
    resolved: Mapping[str, Sequence[Rule]], configuration: Mapping[str, Any]
) -> dict[str, Permissions]:
    """What to add to the permissions of each agent, since any of them can be run as a subagent.

    `resolved` has the rules that OpenCode has worked out from `configuration`, by agents' names.
    """
    configured = configuration.get("agent") or {}
    keys = {agent.get("name") or key: key for key, agent in configured.items()}
    planned = {
        keys.get(name, name): _ask_in_place_of_allow(rules) for name, rules in resolved.items()
    }

    def permissions_of(key: str) -> Permissions:
        return configured.get(key, {}).get("permission") or {}

    if OPENCODE_ASKING_MODE in resolved and not permissions_of(OPENCODE_ASKING_MODE):
        # The asking mode stands in for the user's usual agent, so that one's rules hold in it.
        usual = permissions_of(configuration.get("default_agent", "")) or permissions_of("build")
        rules = [*resolved[OPENCODE_ASKING_MODE], *_list_rules(usual)]
        planned[OPENCODE_ASKING_MODE] = {**usual, **_ask_in_place_of_allow(rules)}
    return planned


def _list_rules(permissions: Permissions) -> list[Rule]:
    return [
        Rule(permission, pattern, action)
        for permission, value in permissions.items()
        for pattern, action in ({"*": value} if isinstance(value, str) else value).items()
    ]


def _ask_in_place_of_allow(rules: Sequence[Rule]) -> Permissions:
    permissions = {}
    for name in _ASKED_FOR:
        actions = {"*": "ask"}
        for rule in rules:
            if fnmatchcase(name, rule.permission.removesuffix(" *")):
                actions.pop(rule.pattern, None)  # a repeated pattern moves to the end
                actions[rule.pattern] = "deny" if rule.action == "deny" else "ask"
        # OpenCode matches `edit *` with `edit` alone. The key `edit` would be merged into the
        # user's own key, and take that one's place in the order, where this one comes last.
        permissions[f"{name} *"] = actions
    return permissions
