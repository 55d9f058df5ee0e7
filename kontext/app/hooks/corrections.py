"""At the end of a turn in which the user corrected the agent: one request for a capture."""

from collections.abc import Mapping

from kontext.adapters.user_settings import read_learn_settings
from kontext.app.call import Call
from kontext.app.hooks.memory import Memory
from kontext.app.learn.leads import closed_leads_of
from kontext.app.learn.sessions import correction_of_last_turn
from kontext.domain.hosts.transcripts import HOOK_PREFIX
from kontext.domain.learning.leads import is_closed
from kontext.domain.routing.topology import Checkout

_REQUEST = (
    f"{HOOK_PREFIX} the user corrected you in this turn. If that holds beyond this task and "
    "ctx_search finds no entry for it, call ctx_capture once, with `lead` {id}: the rule in your "
    "own words as the title, the reason as the body, and the narrowest paths. Otherwise just stop."
)


def capture_request(call: Call, memory: Memory, home: Checkout, transcript: str) -> str:
    """Empty if there was no correction, it has been asked about, or the user wants no asking."""
    if not read_learn_settings(call.session.environment).map(lambda it: it.ask).value_or(False):
        return ""
    remark = correction_of_last_turn(transcript)
    if remark is None or is_closed(remark.id, closed_leads_of(call, home)):
        return ""
    key = f"//asked about {remark.id}"

    def ask_once(known: Mapping[str, str]) -> tuple[str, Mapping[str, str]]:
        return ("", {}) if key in known else (_REQUEST.format(id=remark.id), {key: "asked"})

    return memory.claim(call.relations().outermost(home), ask_once)
