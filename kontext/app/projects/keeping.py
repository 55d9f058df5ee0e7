"""Keeping a project's pinned texts from `git gc`, for as long as anything refers to them."""

from collections.abc import Callable, Mapping

from returns.result import Result

from kontext.adapters.git.program import Git
from kontext.adapters.state.project_store import ProjectStore
from kontext.adapters.state.project_tables import ProjectTransaction
from kontext.app.call import Call
from kontext.app.projects.pins import find_pin_checkout
from kontext.domain.projects import reasons
from kontext.domain.projects.editing import Edit
from kontext.domain.projects.project import LoggedChange, Pin, Project
from kontext.domain.projects.task import Message
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing.confinement import may_change


def edit_keeping_pins(
    call: Call, store: ProjectStore, id: str, decide: Callable[[Project, ProjectTransaction], Edit]
) -> Result[Project, Refusal]:
    """A new pin is kept before it is saved, and an old one is released only after it has gone."""
    dropped: set[Pin] = set()

    def keep_new(old: Project, change: LoggedChange[Project]) -> LoggedChange[Project]:
        before, after = _name_pins(old), _name_pins(change.value)
        dropped.update(before.keys() - after.keys())
        _keep_pins(call, store, {pin: after[pin] for pin in after.keys() - before.keys()})
        return change

    def release_dropped() -> None:
        with store.writing() as transaction:  # so that nobody pins the text meanwhile
            for pin in dropped:
                if not transaction.refers_to_blob(pin.blob):
                    store.pins.release(pin, _open_source(call, pin))

    edited = store.edit(id, lambda old, it: decide(old, it).map(lambda new: keep_new(old, new)))
    if dropped and is_successful(edited):
        call.notes.attempt(release_dropped, None)
    return edited


def keep_message_pins(call: Call, store: ProjectStore, project: Project, message: Message) -> None:
    """Call this in the transaction that saves a message, with the project as it is by then.

    An asset may have been removed or updated, and its text released, since it was referred to.
    """
    held = _name_pins(project)
    dropped = {it.pin: it.name for it in message.references if it.pin and it.pin not in held}
    _keep_pins(call, store, dropped)


def _keep_pins(call: Call, store: ProjectStore, names: Mapping[Pin, str]) -> None:
    for pin, name in names.items():
        if git := _open_source(call, pin):
            store.pins.keep(git, pin)
        elif find_pin_checkout(call, pin):
            call.notes.add(reasons.PIN_NOT_KEPT(name=name))


def _name_pins(project: Project) -> dict[Pin, str]:
    return {item.pin: item.name for item in (*project.assets, *project.configuration.skills)}


def _open_source(call: Call, pin: Pin) -> Git | None:
    """The repository that a pin was taken from, if the call may write there."""
    checkout = find_pin_checkout(call, pin)
    is_ours = checkout and may_change(call.relations(), checkout)
    return call.repository(checkout).git if checkout and is_ours else None
