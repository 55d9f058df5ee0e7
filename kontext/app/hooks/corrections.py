"""At the end of a turn in which the user corrected the agent: one request for a capture."""

from collections.abc import Mapping

from kontext.adapters.user_settings import read_learn_settings
from kontext.app.call import Call
from kontext.app.hooks.memory import SessionMemory
from kontext.app.learn.leads import read_closed_leads
from kontext.app.learn.sessions import find_last_correction
from kontext.domain.hosts.events import HookEvent
from kontext.domain.hosts.transcripts import HOOK_PREFIX
from kontext.domain.learning.leads import is_closed
from kontext.domain.routing.topology import Checkout

_REQUEST = (
    f"{HOOK_PREFIX} the user corrected you in this turn. If that holds beyond this task and "
    "ctx_search finds no entry for it, call ctx_capture once, with `lead` {id}: the rule in your "
    "own words as the title, the reason as the body, and the narrowest paths. Otherwise just stop."
)


def request_capture(call: Call, memory: SessionMemory, home: Checkout, event: HookEvent) -> str:
    """Empty if there was no correction, it has been asked about, or the user wants no asking."""
    if not read_learn_settings(call.session.environment).map(lambda it: it.ask).value_or(False):
        return ""
    remark = find_last_correction(event.transcript or "", event.turn_prompt)
    if remark is None or is_closed(remark.id, read_closed_leads(call, home)):
        return ""
    key = f"//asked about {remark.id}"

    def ask_once(known: Mapping[str, str]) -> tuple[str, Mapping[str, str]]:
        return ("", {}) if key in known else (_REQUEST.format(id=remark.id), {key: "asked"})

    return memory.claim(call.relations().outermost(home), ask_once)
