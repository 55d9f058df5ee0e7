"""For `status`: what a checkout inherits, and how far each pin is behind."""

from collections.abc import Iterator
from shlex import quote

from kontext.adapters.git.default_branch import behind
from kontext.app.call import Call
from kontext.app.notes import Notes
from kontext.app.sharing.inheritance import inheritance_of, personal_findings
from kontext.domain import reasons as core_reasons
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.sharing import reasons
from kontext.domain.sharing.listing import ShownSource


def sources_and_problems(
    call: Call, heir: CheckoutKnowledge, asked: str
) -> tuple[list[ShownSource], list[Refusal]]:
    """Paths are spelt from the root `asked`."""
    inheritance = inheritance_of(call, heir)
    personal = {e.target for e in inheritance.graph[heir.view.root].edges if e.setting.under}

    def shown(source: CheckoutKnowledge) -> ShownSource:
        view, pin = source.view, None if source.view.root in personal else source.head
        lag = pin and Notes().attempt(
            lambda: behind(call.repository(view), pin, _followed_branch(call, view.root)), None
        )
        upstream, count = lag or (None, None)
        path, entries = paths.relative_path(asked, view.root), len(source.catalog.entries)
        return ShownSource(path, entries, pin, upstream, count)

    def off_their_pins() -> Iterator[Refusal]:
        for view in (source.view for source in inheritance.sources if source.view.commit):
            owner = call.decide(lambda relations: relations.owner(view.root))  # noqa: B023
            if owner and owner.root == view.root:
                path = paths.relative_path(heir.view.root, view.root)
                yield reasons.OFF_ITS_PIN(name=path, quoted=quote(path))

    flaws = personal_findings(call, heir.view)
    unread = (core_reasons.BAD_FILE(file=f.file, line=f.line, cause=f.message) for f in flaws)
    return list(map(shown, inheritance.sources)), [
        *inheritance.refusals,
        *off_their_pins(),
        *unread,
    ]


def _followed_branch(call: Call, root: str) -> str | None:
    """The `branch` of its declaration, which `git submodule update --remote` would take."""
    outer = call.relations().owner(paths.parent(root))
    declared = call.relations().declared_submodules(outer) if outer else {}
    if outer is None or (submodule := declared.get(paths.beneath(outer.root, root))) is None:
        return None
    key = f"submodule.{submodule.name}.branch"
    return call.repository(outer).read_setting(key, file=f"{outer.root}/.gitmodules")
