"""What the workspace's past conversations have to teach, routed by the files that they touched."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from returns.result import Failure, Result, Success

from kontext.adapters.disk.transcripts import TranscriptFile, find_transcripts, read_memories
from kontext.adapters.errors import MachineError
from kontext.app.call import Call
from kontext.app.learn.leads import read_closed_leads
from kontext.domain.hosts.named_files import resolve_path
from kontext.domain.learning import sessions
from kontext.domain.learning.conversation import ConversationReader, Remark
from kontext.domain.learning.leads import FoundLead
from kontext.domain.learning.sessions import find_memory_remarks
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout

_MOST_FILES = 12
_TAILS = (256 * 1024, 2 * 1024 * 1024, 16 * 1024 * 1024)


def read_workspace_leads(
    call: Call, asked: Checkout, *, dismissed: bool = False
) -> dict[Checkout, list[FoundLead]]:
    top = call.relations().outermost(asked)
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
        found = {each.path: each for each in find_transcripts(roots, environment) if is_here(each)}
        for done, transcript in enumerate(found.values()):
            call.session.progress("Reading conversations", done, len(found))
            try:
                yield from _read_remarks(call, top, transcript)
            except MachineError as error:
                call.notes.add(error.refusal)
            call.notes.add(transcript.problem())
        for root in [*roots, *(each.root for each in call.submodule_checkouts(top))]:
            for host, text, date in read_memories(root, environment):
                yield from (("", remark) for remark in find_memory_remarks(host, text, root, date))

    return _route_remarks(call, asked, sessions.merge_remarks(remarks()), dismissed)


def read_transcript_leads(
    call: Call, asked: Checkout, file: str, *, dismissed: bool = False
) -> Result[dict[Checkout, list[FoundLead]], Refusal]:
    transcript = TranscriptFile(resolve_path(call.probe.start, file))
    remarks = sessions.merge_remarks(_read_remarks(call, asked, transcript))
    if (problem := transcript.problem()) and transcript.host is None:
        return Failure(problem)
    call.notes.add(problem)
    return Success(_route_remarks(call, asked, remarks, dismissed))


def find_last_correction(file: str, prompt: str) -> Remark | None:
    """Only the end of the transcript is read, and more of it if the turn began earlier.

    `prompt` is what the user began the turn with, if that is known.
    """
    for size in _TAILS:
        conversation = ConversationReader()
        for _ in conversation.remarks(TranscriptFile(file).steps(size)):
            pass
        if conversation.has_seen_a_whole_turn:
            break
    return conversation.find_correction_in(prompt)


def _read_remarks(
    call: Call, checkout: Checkout, transcript: TranscriptFile
) -> Iterator[tuple[str, Remark]]:
    steps = transcript.steps(within=(checkout.root, call.session.environment))
    for remark in ConversationReader(transcript.folder).remarks(steps):
        yield transcript.host or "", remark


def _route_remarks(
    call: Call, asked: Checkout, remarks: Iterable[Remark], dismissed: bool
) -> dict[Checkout, list[FoundLead]]:
    top = call.relations().outermost(asked)

    def here(place: str) -> Location:
        """A file of another worktree is the same file of this one."""
        [found] = call.locate([place], None, exact=True)
        outer = found.checkout and call.relations().outermost(found.checkout)
        if outer and outer != top and outer.common_dir == top.common_dir:
            same = paths.join(top.root, paths.strip_folder(outer.root, found.place))
            [found] = call.locate([same], None, exact=True)
        return found

    def files(names: Sequence[str], folder: str) -> list[tuple[Checkout, str]]:
        found = []
        for name in names[:_MOST_FILES]:
            place = resolve_path(folder or asked.root, name)
            # The worktree in which it was said may have been removed since.
            inside = paths.strip_folder(folder, place) if paths.is_within(place, folder) else None
            for each in map(here, [place, *([paths.join(top.root, inside)] if inside else [])]):
                if each.checkout and each.exists and each.path != ".":
                    found.append(
                        (each.checkout, f"{each.path}/**" if each.is_folder else each.path)
                    )
                    break
        return found

    said: dict[Checkout, list[FoundLead]] = {}
    closed = read_closed_leads(call, asked)  # A lead's owner may be another clone.
    for remark in (each for each in remarks if (each.id in closed) == dismissed):
        named, edited, read = (
            files(f, remark.folder) for f in (remark.named, remark.edited, remark.read)
        )
        where = here(remark.folder).checkout if remark.folder else None
        owner, clue = sessions.route_remark(remark, named, edited, read, where or asked)
        said.setdefault(owner, []).append(clue)
    return said
