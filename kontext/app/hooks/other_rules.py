"""Naming the rules files of a checkout that the agent did not start in."""

from collections.abc import Mapping, Sequence

from kontext.app.call import Call
from kontext.app.knowledge.rules_files import find_holder, find_rules_files
from kontext.app.notes import attempt_quietly
from kontext.domain.brief.focus import make_focus
from kontext.domain.hosts.hook_context import Bearing, HookLine
from kontext.domain.routing import paths
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout


def list_untold_rules(
    call: Call, loaded: Checkout | None, touched: Sequence[Location], known: Mapping[str, str]
) -> list[HookLine]:
    """`loaded` is the checkout whose rules the host has read. Only tracked files are named."""
    lines = []
    for checkout in dict.fromkeys(each.checkout for each in touched if each.checkout != loaded):
        assert checkout is not None
        view, outermost = call.view(checkout), call.relations().outermost(checkout)
        foci = [make_focus(each) for each in touched if each.checkout == checkout]
        for file in find_rules_files(call, view, foci):
            key = f"{paths.strip_folder(outermost.root, paths.join(view.root, file))}/rules"
            if key not in known and _is_news(call, loaded, checkout, file):
                lines.append(HookLine(key, "named", f"- {view.file_ref(file)}", Bearing.RULES))
    return lines


def _is_news(call: Call, loaded: Checkout | None, checkout: Checkout, file: str) -> bool:
    """Another worktree mostly has the very rules that the host has loaded."""
    if loaded and loaded.common_dir == checkout.common_dir:
        here, there = (call.reader(call.view(each)).text(file) for each in (loaded, checkout))
        if here == there:
            return False
    holder, path = find_holder(call, call.view(checkout), file)
    return attempt_quietly(lambda: call.repository(holder).is_tracked(path), False)
