"""The text of a file that a caller names, if it may be served."""

from returns.result import Failure, Result, Success

from kontext.app.call import Call
from kontext.app.knowledge.rules_files import find_holder
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.domain import reasons
from kontext.domain.knowledge.file_gate import FileError, check_off_limits, check_untracked_file
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, View
from kontext.domain.refusals import Refusal
from kontext.domain.routing.git_dirs import explain_defect
from kontext.domain.routing.router import Location
from kontext.domain.text import decode


def explain_not_served(call: Call, knowledge: CheckoutKnowledge, file: str) -> FileError | None:
    """Say why a file is withheld, if it is. The file must exist and have passed the file gate."""
    view = knowledge.view
    if view.commit or file in knowledge.well_known.files or file in knowledge.catalog.files:
        return None
    view, file = find_holder(call, view, file)
    repository = call.repository(view)
    if call.notes.attempt(lambda: repository.is_tracked(file), False):
        return None
    is_ignored = view.in_workspace and call.notes.attempt(lambda: repository.is_ignored(file), True)
    return check_untracked_file(in_workspace=view.in_workspace, is_ignored=is_ignored)


def read_served_text(call: Call, view: View, file: str, found: Location) -> Result[str, Refusal]:
    def refused(error: FileError) -> Refusal:
        if error is FileError.ABSENT:
            return found.refusal or reasons.UNKNOWN_FILE(path=found.argument)
        if view.dirs.defect and error is FileError.UNTRACKED:  # only git could say that it is
            return explain_defect(view.root, view.dirs.defect)
        return reasons.FILE_WITHHELD(path=found.argument, cause=error)

    tree = call.reader(view).tree
    is_folder = file == "." or (found.is_folder and not found.is_glob)
    with call.notes.apart():
        error = (
            (FileError.IS_FOLDER if is_folder else check_off_limits(file))
            or (None if tree.stamp(file) else FileError.ABSENT)
            or explain_not_served(call, read_knowledge(call, view), file)
        )
    read = Failure(error) if error else tree.read(file)
    texts = read.map(decode).bind(
        lambda t: Failure(FileError.NOT_TEXT) if t is None else Success(t)
    )
    return texts.alt(refused)
