"""Adapting a message to the checkout that its agent works in, so that every name opens there."""

from dataclasses import replace

from pyrsistent import pvector

from kontext.adapters.disk.files import read_stamp
from kontext.app.brief.brief import BriefRequest
from kontext.app.call import Call
from kontext.app.projects.pins import find_checkout_at, locate_pin_from
from kontext.app.table import perform
from kontext.domain.projects.task import Message
from kontext.domain.routing import paths
from kontext.domain.secrets.redaction import redact
from kontext.domain.text import fit_line


def situate_message(call: Call, message: Message, root: str) -> Message:
    """Name its files from the checkout at `root`, and add that checkout's brief for its assets."""
    if (checkout := find_checkout_at(call, root)) is None:
        return message
    references, focus = [], []
    for reference in message.references:
        if reference.pin:
            place = locate_pin_from(call, reference.pin, checkout)
            path = paths.relative_path(root, place)
            reference = replace(reference, name=fit_line(path))
            if reference.kind == "asset":
                focus.append(
                    path if read_stamp(place) else place
                )  # a missing path may read as a topic
        references.append(reference)
    message = replace(message, references=pvector(references))
    if not focus:
        return message
    # The agent's own kontext is started in its checkout, with no other folder allowed.
    origin = call.session.origin._replace(start=root, allowed=pvector())
    brief = perform(call.session._replace(origin=origin), BriefRequest(focus))
    text = brief.map(lambda it: redact(it.text)[0]).value_or("")
    call.notes.add(brief.swap().value_or(None))
    return replace(message, brief=text)
