"""The lines that a change adds. Only git's plumbing is used, which no user setting reshapes."""

import codecs
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from kontext.adapters.errors import report_os_errors
from kontext.adapters.git.program import Git, split_paths
from kontext.adapters.git.repository import Repository
from kontext.domain.review.change import AddedLines, ChangedFile, FileContent, FileStatus
from kontext.domain.text import detect_encoding

_PATCH = (
    *("--patch", "--unified=0", "--find-renames", "-l5000", "--irreversible-delete"),
    *("--full-index", "--no-prefix", "--ignore-cr-at-eol", "--no-ext-diff", "--no-textconv"),
    *("--submodule=short", "--ignore-submodules=dirty"),
)
_BY_MODE: dict[bytes, FileContent] = {b"120000": "link", b"160000": "gitlink"}
_BY_LETTER: dict[str, FileStatus] = {"A": "added", "D": "deleted"}
_HEADER = re.compile(rb"^(new file mode|deleted file mode|rename from|rename to|index) (.*)", re.M)
_HUNK = re.compile(rb"\n@@ -[\d,]+ \+(\d+)[^\n]*+((?:\n[-\\][^\n]*+)*+)((?:\n\+[^\n]*+)*+)")


def diff_commits(git: Git, base: str, tip: str) -> list[ChangedFile]:
    return _parse_patch(git.run("diff-tree", "-r", *_PATCH, base, tip, "--"))


def diff_index(git: Git, base: str | None) -> list[ChangedFile]:
    asked = ("diff-index", "--cached", "--ita-invisible-in-index", *_PATCH)
    return _parse_patch(git.run(*asked, base or _hash_empty_tree(git), "--"))


def diff_working_tree(git: Git, base: str | None, only: Sequence[str] = ()) -> list[ChangedFile]:
    """From a commit to the working tree, with the untracked files that are not ignored."""
    others = split_paths(git.run("ls-files", "-z", "--others", "--exclude-standard", "--", *only))
    with _copy_index_with(git, [file for file in others if not file.endswith("/")]) as index:
        asked = ("diff-index", *_PATCH, base or _hash_empty_tree(git), "--", *only)
        return _parse_patch(git.run_on_files(*asked, index_file=index))


def diff_each_commit(
    git: Git, commits: Sequence[str], only: Sequence[str] = ()
) -> dict[str, list[ChangedFile]]:
    """What each commit changed. The commits must not be merges."""
    asked = ("diff-tree", "-r", "--root", "--stdin", *_PATCH, "--", *only)
    output = git.run(*asked, stdin="".join(f"{commit}\n" for commit in commits).encode())
    _, *parts = re.split(rb"\n([0-9a-f]{40,64})(?=\n)", b"\n" + output)
    return {
        id.decode(): _parse_patch(patch) for id, patch in zip(parts[::2], parts[1::2], strict=True)
    }


def list_changes_between(repository: Repository, old: str, new: str) -> list[ChangedFile]:
    """The files without their lines or renames, so that a partial clone needs no blob for it."""

    def ask() -> list[str]:
        asked = ("-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", old, new, "--")
        return split_paths(repository.git.run("diff-tree", *asked))

    rows = repository.cache.remember("changes-between", [old, new], ask)
    return [
        ChangedFile(
            path,
            _BY_LETTER.get(details[-1], "modified"),
            path,
            "gitlink" if "160000" in details[1:].split(" ")[:2] else "text",
        )
        for details, path in zip(rows[::2], rows[1::2], strict=True)
    ]


def read_filter_names(git: Git, files: Collection[str]) -> dict[str, str]:
    """The `filter` attribute of those files that have one."""
    listed = b"".join(os.fsencode(file) + b"\0" for file in files)
    cells = split_paths(git.run("check-attr", "-z", "--stdin", "filter", stdin=listed))
    stated = zip(cells[::3], cells[2::3], strict=True)
    return {file: name for file, name in stated if name not in ("unspecified", "unset", "set")}


def list_unstaged_behind_filters(git: Git, files: Collection[str]) -> list[str]:
    """The files that git would put through a clean filter, if it were allowed to run one."""
    if not (drivers := read_filter_names(git, files)):
        return []
    asked = ("-z", "--name-only", "--get-regexp", r"^filter\..*\.(clean|process)$")
    keys = split_paths(git.run("config", *asked, ok=(0, 1)))
    configured = {key.partition(".")[2].rpartition(".")[0] for key in keys}
    unstaged = split_paths(git.run_on_files("diff-files", "-z", "--name-only"))
    return [file for file in unstaged if drivers.get(file) in configured]


def _hash_empty_tree(git: Git) -> str:
    return git.run("hash-object", "-t", "tree", "--stdin").decode().strip()


@contextmanager
def _copy_index_with(git: Git, untracked: Sequence[str]) -> Iterator[str]:
    """A copy of the index that lists these files, so that git finds renames to them too."""
    if not untracked:
        yield git.index_file
        return
    import shutil
    import tempfile

    unread = b"1" * len(
        _hash_empty_tree(git)
    )  # any id will do: git reads a file that has no stat data
    rows = b"".join(b"100644 %b\t%b\0" % (unread, os.fsencode(file)) for file in untracked)
    with report_os_errors("a temporary file"), tempfile.TemporaryDirectory() as folder:
        copy = f"{folder}/index"
        if os.path.exists(git.index_file):
            shutil.copy2(git.index_file, copy)
        git.run_on_files(
            *("update-index", "--add", "--replace", "-z", "--index-info"),
            stdin=rows,
            index_file=copy,
            settings=["core.splitIndex=false", f"core.hooksPath={os.devnull}"],
        )
        yield copy


def _parse_patch(patch: bytes) -> list[ChangedFile]:
    """Split at the headers. A file's own lines begin with `+` or `-`, so none can pose as one."""
    found = map(_parse_file, (b"\n" + patch).split(b"\ndiff --git ")[1:])
    # A file that became a link is deleted and added; the later of the two counts.
    return list({file.path: file for file in found}.values())


def _parse_file(section: bytes) -> ChangedFile:
    header = section.partition(b"\n@@ ")[0]
    both_names = header.partition(b"\n")[0]
    stated = dict(_HEADER.findall(header, len(both_names)))
    path = _unquote(stated.get(b"rename to") or both_names[: len(both_names) // 2])
    old_path = _unquote(stated[b"rename from"]) if b"rename from" in stated else path
    ids, _, mode = stated.get(b"index", b"..").partition(b" ")
    old_id, new_id = (id.decode() if id.strip(b"0") else None for id in ids.split(b".."))
    status: FileStatus = "renamed" if old_path != path else "modified"
    if b"new file mode" in stated:
        status, mode = "added", stated[b"new file mode"]
    elif b"deleted file mode" in stated:
        status, mode = "deleted", stated[b"deleted file mode"]
    # A `diff` attribute makes git show the bytes of any file, be it UTF-16 or a picture.
    # The pointer that Git LFS stores is no text of the file's either.
    is_binary = b"\nBinary files " in header or b"\0" in section or b"\n+oid sha256:" in section
    content = _BY_MODE.get(mode, "binary" if is_binary else "text")
    hunks = _HUNK.findall(section, len(header)) if content == "text" else ()
    added = [AddedLines(int(first), _decode_added(lines)) for first, _, lines in hunks if lines]
    removed = b"".join(lines for _, lines, _ in hunks).replace(b"\n-", b"\n")
    file = ChangedFile(path, status, old_path, content, added, old_id, new_id, removed)
    return file._replace(only_replaces=bool(hunks) and all(lines for _, lines, _ in hunks))


def _decode_added(lines: bytes) -> str:
    """Unlike a whole file's decoding, this keeps a lone CR, so that lines count as git's do."""
    data = (lines[2:].replace(b"\n+", b"\n") + b"\n").replace(b"\r\n", b"\n")
    mark, encoding = detect_encoding(data)
    return data[len(mark) :].decode(encoding, errors="replace")


def _unquote(name: bytes) -> str:
    return os.fsdecode(codecs.escape_decode(name[1:-1])[0] if name.startswith(b'"') else name)
