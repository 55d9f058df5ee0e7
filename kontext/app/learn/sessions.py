"""What the workspace's past conversations have to teach, routed by the files that they touched."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from returns.result import Failure, Result, Success

from kontext.adapters.errors import MachineError
from kontext.adapters.transcripts import TranscriptFile, memories_of, transcripts_near
from kontext.app.call import Call
from kontext.app.learn.leads import closed_leads_of
from kontext.app.notes import Notes
from kontext.domain.hosts.named_files import within
from kontext.domain.learning import sessions
from kontext.domain.learning.conversation import ConversationReader, Remark
from kontext.domain.learning.leads import LeadClue
from kontext.domain.learning.memories import memory_remarks
from kontext.domain.refusals import Noted, Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout

_MOST_FILES = 12
_TAILS = (256 * 1024, 2 * 1024 * 1024, 16 * 1024 * 1024)


def said_in_workspace(call: Call, asked: Checkout) -> Noted[dict[Checkout, list[LeadClue]]]:
    top, notes = call.relations().outermost(asked), Notes()
    environment = call.session.environment
    roots = list(dict.fromkeys(each.root for each in (top, *call.probe.worktrees(top))))

    def is_here(transcript: TranscriptFile) -> bool:
        with suppress(MachineError):  # it may be another project's, so it gets no note
            folder = transcript.first_folder()
            # A clone inside this one, as under a home directory in git, is another project.
            is_inside = any(paths.is_within(folder, root) for root in roots)
            owner = call.locate([folder], None, exact=True)[0].checkout if is_inside else None
            return call.relations().in_workspace(owner) or (owner is not None and owner == top)
        return False

    def remarks() -> Iterator[tuple[str, Remark]]:
        found = {each.path: each for each in transcripts_near(roots, environment) if is_here(each)}
        for done, transcript in enumerate(found.values()):
            call.session.progress("Reading conversations", done, len(found))
            try:
                yield from _read_remarks(transcript)
            except MachineError as error:
                notes.add(error.refusal)
            notes.add(transcript.problem())
        for root in [*roots, *(each.root for each in call.submodule_checkouts(top))]:
            for host, text, date in memories_of(root, environment):
                yield from (("", remark) for remark in memory_remarks(host, text, root, date))

    return notes.on(_route_remarks(call, asked, sessions.merged(remarks())))


def said_in_file(
    call: Call, asked: Checkout, file: str
) -> Result[Noted[dict[Checkout, list[LeadClue]]], Refusal]:
    transcript = TranscriptFile(within(call.probe.start, file))
    remarks = sessions.merged(_read_remarks(transcript))
    if (problem := transcript.problem()) and transcript.host is None:
        return Failure(problem)
    return Success(Notes(problem).on(_route_remarks(call, asked, remarks)))


def correction_of_last_turn(file: str) -> Remark | None:
    """Only the end of the transcript is read, and more of it if the turn began earlier."""
    for size in _TAILS:
        conversation = ConversationReader()
        for _ in conversation.remarks(TranscriptFile(file).steps(size)):
            pass
        if conversation.has_seen_a_whole_turn:
            break
    return conversation.latest_correction


def _read_remarks(transcript: TranscriptFile) -> Iterator[tuple[str, Remark]]:
    for remark in ConversationReader(transcript.folder).remarks(transcript.steps()):
        yield transcript.host or "", remark


def _route_remarks(
    call: Call, asked: Checkout, remarks: Iterable[Remark]
) -> dict[Checkout, list[LeadClue]]:
    top = call.relations().outermost(asked)

    def here(place: str) -> Location:
        """A file of another worktree is the same file of this one."""
        [found] = call.locate([place], None, exact=True)
        outer = found.checkout and call.relations().outermost(found.checkout)
        if outer and outer != top and outer.common_dir == top.common_dir:
            same = paths.join(top.root, paths.beneath(outer.root, found.place))
            [found] = call.locate([same], None, exact=True)
        return found

    def files(names: Sequence[str], folder: str) -> list[tuple[Checkout, str]]:
        found = []
        for name in names[:_MOST_FILES]:
            place = within(folder or asked.root, name)
            # The worktree in which it was said may have been removed since.
            inside = paths.beneath(folder, place) if paths.is_within(place, folder) else None
            for each in map(here, [place, *([paths.join(top.root, inside)] if inside else [])]):
                if each.checkout and each.exists and each.path != ".":
                    found.append(
                        (each.checkout, f"{each.path}/**" if each.is_folder else each.path)
                    )
                    break
        return found

    said: dict[Checkout, list[LeadClue]] = {}
    closed = closed_leads_of(call, asked)  # A lead's owner may be another clone.
    for remark in (each for each in remarks if each.id not in closed):
        named, edited, read = (
            files(f, remark.folder) for f in (remark.named, remark.edited, remark.read)
        )
        where = here(remark.folder).checkout if remark.folder else None
        owner, clue = sessions.routed(remark, named, edited, read, where or asked)
        said.setdefault(owner, []).append(clue)
    return said
