"""Plans are carried out on a model of the hooks folder, between a user's own changes to it."""

from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.git_hooks.installation import (
    NAMES,
    HookSlot,
    build_shim,
    judge_slot,
    plan_install,
    plan_uninstall,
)

ACTIONS = ["install", "uninstall", "replace", "call", "edit", "disable", "delete"]
MOVES = {"shelve": ("hook", "kept"), "restore": ("kept", "hook")}
MOVES |= {"retire": ("hook", None), "retire-kept": ("kept", None)}


class Hooks:
    """Each place holds a file's content and whether it is executable."""

    def __init__(self, name):
        self.name, self.places = name, {}

    def slot(self):
        return HookSlot(self.name, *self.places.get("hook", (None, False)), "kept" in self.places)

    def written_by_user(self):
        return sorted(text for text, _ in self.places.values() if text != build_shim(self.name))

    def carry_out(self, plan):
        slot, before = self.slot(), self.written_by_user()
        for step in plan(slot):
            if step == "write":
                self.places["hook"] = (
                    slot.content if slot.is_ours else build_shim(self.name),
                    True,
                )
            elif step == "remove":
                del self.places["hook"]
            else:
                source, target = MOVES[step]
                self.places[target or object()] = self.places.pop(source)
        assert self.written_by_user() == before
        assert plan(self.slot()) == []

    def act(self, action):
        slot = self.slot()
        if action == "install":
            self.carry_out(plan_install)
            assert judge_slot(self.slot()) in ("installed", "called") and self.places["hook"][1]
        elif action == "uninstall":
            self.carry_out(plan_uninstall)
            assert not self.slot().is_ours and not self.slot().has_kept
        elif action in ("replace", "call"):
            comment = "# " if action == "replace" else ""
            self.places["hook"] = (f"{comment}kontext hook {self.name}\n".encode(), True)
            assert (judge_slot(self.slot()) == "called") == (action == "call")
        elif action == "delete":
            self.places.pop("hook", None)
        elif slot.content is not None:
            edited = (slot.content + b"true\n", slot.is_executable)
            self.places["hook"] = edited if action == "edit" else (slot.content, False)


@given(st.sampled_from(NAMES), st.lists(st.sampled_from(ACTIONS), min_size=4, max_size=16))
def test_no_plan_loses_a_users_hook_and_uninstalling_undoes_installing(name, actions):
    hooks = Hooks(name)
    for action in [*actions, "uninstall"]:
        hooks.act(action)
    before = dict(hooks.places)
    hooks.act("install")
    hooks.act("uninstall")
    assert hooks.places == before
