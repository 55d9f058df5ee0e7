"""What a patch does not tell of a changed file, which is read only when a rule needs it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from kontext.adapters.disk.files import read_small
from kontext.adapters.git import diffs
from kontext.adapters.git.object_readers import read_blobs
from kontext.adapters.git.objects import get_content
from kontext.app.call import Call
from kontext.domain.knowledge.file_gate import FileError
from kontext.domain.knowledge.snapshot import View
from kontext.domain.refusals import is_successful
from kontext.domain.review import reasons
from kontext.domain.review.change import ChangedFile, CheckoutChange, FileOrigin
from kontext.domain.review.file_text import compare_lines, decode_leniently, decode_version
from kontext.domain.review.rules import Rule, RuleScope, find_rule_scopes
from kontext.domain.routing.paths import join, list_parent_folders

_LARGEST = 512 * 1024 * 1024  # git itself looks into no larger file
_LARGEST_FILTERED = 64 * 1024 * 1024  # Git LFS may hold hundreds of larger ones, and none is code
_MOST_FOLDERS_TO_READ = 40  # for their attributes; past that, asking git is quicker


def add_contents(call: Call, change: CheckoutChange, rules: Sequence[Rule]) -> CheckoutChange:
    """Read the governed files that git takes for binary, and those that move under a rule."""
    if not any(file.content == "binary" or file.status == "renamed" for file in change.files):
        return change
    wanted: dict[str, ChangedFile] = {}
    for scope in (scope for scope in find_rule_scopes(change, rules) if scope.rule.reads_text):
        binary = (f for f in scope.files if f.content == "binary" and f.status != "deleted")
        wanted |= {file.path: file for file in (*binary, *scope.moved_in)}
    stored = _read_small_blobs(call, change, wanted.values())
    return change.replace_files(_complete(call, change, file, stored) for file in wanted.values())


def _read_small_blobs(
    call: Call, change: CheckoutChange, files: Iterable[ChangedFile]
) -> dict[str, bytes | None]:
    """A change may add hundreds of pictures, and each alone would take two processes."""
    ids = [file.new_id for file in files if file.new_id and not file.is_in_submodule]
    return read_blobs(call.repository(change.after.view).git, ids) if ids else {}


def _complete(
    call: Call, change: CheckoutChange, file: ChangedFile, stored: dict[str, bytes | None]
) -> ChangedFile:
    origin = change.get_origin(file)
    new = _read_new_version(call, origin, file, stored)
    if not isinstance(new, bytes):
        return _mark_unread(file, new)
    if (text := decode_leniently(new)) is None:
        return file._replace(content="binary")
    if file.content == "binary":
        old = _read_blob(call, origin, file.old_id) if file.old_id else b""
        if not isinstance(old, bytes):
            return _mark_unread(file, old)
        added, removed = compare_lines(decode_leniently(old) or "", text)
        file = file._replace(added=added, removed="\n".join(removed).encode(errors="replace"))
    return file._replace(content="text", whole=text)


def _mark_unread(file: ChangedFile, error: FileError) -> ChangedFile:
    if error is FileError.IS_LINK or error is FileError.NOT_REGULAR:  # it has no lines
        return file
    return file._replace(unread=reasons.FILE_NOT_READ(cause=error.describe(_LARGEST)))


def _read_new_version(
    call: Call, origin: FileOrigin, file: ChangedFile, small: dict[str, bytes | None]
) -> bytes | FileError:
    """What git stores comes first, since a filter or a sparse checkout changes what is on disk."""
    name = _name_new_blob(origin, file)
    stored = get_content(small, name)
    if stored is FileError.TOO_LARGE or file.is_in_submodule or not file.new_id:
        stored = _read_blob(call, origin, name)
    if isinstance(stored, bytes) or not origin.is_on_disk:
        return stored
    saved = call.reader(origin.view).read(origin.path, _LARGEST)
    return saved.unwrap() if is_successful(saved) else saved.failure()


def _name_new_blob(origin: FileOrigin, file: ChangedFile) -> str:
    """A patch names no blob for a file that was only renamed."""
    return file.new_id or f"{origin.base}:{origin.old_path}"


def _read_blob(call: Call, origin: FileOrigin, name: str) -> bytes | FileError:
    return get_content(read_blobs(call.repository(origin.view).git, [name], _LARGEST), name)


def read_new_texts(call: Call, change: CheckoutChange, wanted: Iterable[str]) -> dict[str, str]:
    """Some of the changed files as the change leaves them, with the lines that git counts."""
    paths = set(wanted)
    files = [file for file in change.files if file.path in paths]
    texts = {file.path: file.whole for file in files if file.whole is not None}
    for file in (file for file in files if file.whole is None):
        origin = change.get_origin(file)
        if origin.is_on_disk:
            saved = call.reader(origin.view).read(origin.path, _LARGEST).value_or(None)
            texts |= {file.path: decode_version(saved)} if saved else {}
    unsaved = ((f, f.new_id or f.old_id) for f in files if f.path not in texts)
    return texts | _read_stored_texts(call, change, unsaved)


def read_old_texts(call: Call, change: CheckoutChange, wanted: Iterable[str]) -> dict[str, str]:
    """Some of the changed files as the base has them, by their present path."""
    paths = set(wanted)
    return _read_stored_texts(
        call, change, ((f, f.old_id) for f in change.files if f.path in paths)
    )


def _read_stored_texts(
    call: Call, change: CheckoutChange, versions: Iterable[tuple[ChangedFile, str | None]]
) -> dict[str, str]:
    by_view: dict[View, dict[str, str]] = {}
    for file, id in versions:
        if id:
            by_view.setdefault(change.get_origin(file).view, {})[file.path] = id
    texts: dict[str, str] = {}
    for view, ids in by_view.items():
        blobs = read_blobs(call.repository(view).git, list(ids.values()), _LARGEST)
        texts |= {path: decode_version(data) for path, id in ids.items() if (data := blobs.get(id))}
    return texts


def add_surroundings(
    call: Call, change: CheckoutChange, breached: Iterable[str], deleted: Sequence[ChangedFile]
) -> CheckoutChange:
    """Read what may excuse a forbidden line: the lines above, and files that it may be from."""
    new = read_new_texts(call, change, breached)
    old = read_old_texts(call, change, (file.path for file in deleted))
    read = [file._replace(whole=new[file.path]) for file in change.files if file.path in new]
    read += [f._replace(removed=old[f.path].encode()) for f in deleted if f.path in old]
    return change.replace_files(read)


def read_behind_filters(
    call: Call, change: CheckoutChange, scopes: Sequence[RuleScope]
) -> list[ChangedFile]:
    """The governed files of which a filter has stored something else, as rules must see them."""
    wanted: dict[str, ChangedFile] = {}
    for scope in (scope for scope in scopes if scope.rule.reads_text):
        edited = (file for file in scope.files if file.new_id and file.new_id != file.old_id)
        wanted |= {file.path: file for file in (*edited, *scope.moved_in)}
    by_view: dict[View, dict[str, ChangedFile]] = {}
    for file in wanted.values():
        if file.content in ("text", "binary") and not file.unread:
            origin = change.get_origin(file)
            by_view.setdefault(origin.view, {})[origin.path] = file
    return [
        file
        for view, files in by_view.items()
        if _may_name_filters(call, view, files)
        for file in _read_working_copies(call, change, view, files)
    ]


def _read_working_copies(
    call: Call, change: CheckoutChange, view: View, files: Mapping[str, ChangedFile]
) -> Iterator[ChangedFile]:
    from kontext.domain.review.filters import look_behind_filter

    git = call.repository(view).git
    if not (drivers := diffs.read_filter_names(git, files)):
        return
    names = {path: _name_new_blob(change.get_origin(files[path]), files[path]) for path in drivers}
    blobs = read_blobs(git, list(names.values()), _LARGEST_FILTERED)
    is_staged = change.is_staged and not view.commit
    unstaged = diffs.list_unstaged_behind_filters(git, drivers) if is_staged else ()
    for path, driver in drivers.items():
        # Where git has no such blob, the patch was made from the working copy itself.
        if (stored := blobs.get(names[path])) is None:
            continue
        saved = call.reader(view).read(path, _LARGEST_FILTERED).value_or(None)
        seen = look_behind_filter(files[path], driver, stored, saved)
        if seen is not files[path]:
            is_other_text = seen.whole is not None and path in unstaged
            yield seen._replace(unread=reasons.BEHIND_A_FILTER()) if is_other_text else seen


def mark_filtered_files(
    call: Call, change: CheckoutChange, breached: Iterable[str]
) -> list[ChangedFile]:
    """Those of the files whose old and new versions cannot be compared without running a filter."""
    paths = set(breached)
    edited = (f for f in change.files if f.path in paths and f.status in ("modified", "renamed"))
    files = (file for file in edited if file.content in ("text", "binary"))
    origins = [(origin, f) for f in files if (origin := change.get_origin(f)).is_on_disk]
    found = []
    for view in {origin.view for origin, _ in origins}:
        own = {origin.path: file for origin, file in origins if origin.view == view}
        if not _may_name_filters(call, view, own):
            continue
        filtered = diffs.list_unstaged_behind_filters(call.repository(view).git, own)
        found += [own[path]._replace(unread=reasons.BEHIND_A_FILTER()) for path in filtered]
    return found


def _may_name_filters(call: Call, view: View, files: Iterable[str]) -> bool:
    """Few repositories have a filter, and the others' hooks are spared a process."""
    folders = {"", *(folder for file in files for folder in list_parent_folders(file))}
    if len(folders) > _MOST_FOLDERS_TO_READ:
        return True
    texts = (call.reader(view).text(join(folder, ".gitattributes")) for folder in folders)
    private = read_small(f"{view.dirs.common_dir}/info/attributes") or b""
    return b"filter" in private or any("filter" in text for text in texts)
