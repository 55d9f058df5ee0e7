"""The words of a prompt, a patch or a command that may name files, and which of them do."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

PathKind = Literal["file", "folder", "other", "absent"]

_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)"


HOOK_TEXT_TAGS = ("<hook_context>", "</hook_context>")
"""What stands between these came from a hook, and the host has put it before the prompt."""

_QUOTED = r"""`([^`\n]{1,300})`|"([^"\n]{1,300})"|(?<!\w)'([^'\n]{1,300})'"""
# \u2013 to \u2026 are dashes, curly quotes and the ellipsis; the last two ranges are CJK's signs.
_WORD = r"""(?:\\ |[^\s"'`<>,;|«»\u2013-\u2026\u3001-\u3011\uff01-\uff1f])++"""
_AFTER_A_PATH = r"#\w|:\d|::|\(\d"
_ASCII_PATH = r"(?a)[\w./-]*\w\.\w+"


class NamedFile(NamedTuple):
    path: str  # absolute, from `~`, or from the event's directory
    is_certain: bool = False  # it is meant as a file, whether or not there is one yet
    is_edited: bool = False
    is_pattern: bool = False

    @property
    def parent(self) -> str:
        return self.path.rpartition("/")[0]


def is_file(named: NamedFile, kind: PathKind, parent_kind: PathKind) -> bool:
    """A word counts if there is such a file, or if it reads like a new one in a real folder."""
    if kind != "absent":
        return kind == "file"
    is_in_a_folder = bool(named.parent) and parent_kind == "folder"
    return named.is_certain or (is_in_a_folder and _has_suffix(named.path.rpartition("/")[2]))


def may_be_partial_path(word: str) -> bool:
    """Whether a word could be the end of a file's path, as `round.ts` or `src/round.ts` could."""
    is_name = _has_suffix(word.rpartition("/")[2]) and word.lower() not in ("e.g", "i.e")
    return is_name and not word.startswith(("/", "~/", "./", "../"))


def _has_suffix(name: str) -> bool:
    return re.fullmatch(r"[\w-][\w.-]*\.[A-Za-z][A-Za-z0-9]*", name) is not None


def resolve_path(folder: str, path: str) -> str:
    is_anchored = path.startswith(("/", "~/")) or path == "~"
    return path if is_anchored or not folder else f"{folder.removesuffix('/')}/{path}"


def find_patched_files(patch: str) -> Iterator[NamedFile]:
    """The files of a patch in the format of `apply_patch`."""
    found: Iterable[str] = re.findall(_PATCHED_FILE, patch) if "*** " in patch else ()
    return (NamedFile(path, True, True) for path in map(str.strip, found) if path)


def strip_hook_text(prompt: str) -> str:
    return prompt.rpartition(HOOK_TEXT_TAGS[1])[2]


def find_files_in_prompt(prompt: str) -> Iterator[NamedFile]:
    """A plain word such as `test` counts only in quotes or after `@`."""
    text = strip_hook_text(prompt)
    for quoted in re.finditer(_QUOTED, text):
        yield NamedFile(quoted[1] or quoted[2] or quoted[3])
    for word in re.findall(_WORD, re.sub(r'@"[^"\n]{1,300}"', " ", text)):
        if "." in word or "/" in word or word.startswith("@"):
            yield from map(NamedFile, filter(None, _list_readings(word.replace("\\ ", " "))))


def _list_readings(word: str) -> list[str]:
    """The word with and without its punctuation, since `(shop)/a.ts` and `@ui/a.ts` are paths."""
    word = re.sub(r"^(?:#?file:(?://)?|[\w-]+=)", "", word.rpartition("](")[2])
    if "://" in word:
        return []
    word = re.split(_AFTER_A_PATH, word)[0].rstrip(".:!?*)]}")
    bare = word.lstrip("@*([{")
    bare = bare.strip("_") if bare.endswith("_") else bare  # Markdown's emphasis
    # Chinese and Japanese put no space around a path.
    return [word, bare, *(() if bare.isascii() else re.findall(_ASCII_PATH, bare[:300]))]


def match_partial_paths(endings: Sequence[str], files: Iterable[str]) -> list[str]:
    """For each of `round.ts` or `src/round.ts`, the file that ends so, if exactly one does."""
    names = {ending.rpartition("/")[2] for ending in endings}
    by_name = defaultdict(list)
    for file in files:
        if (name := file.rpartition("/")[2]) in names:
            by_name[name].append(file)
    matches = (
        [file for file in by_name[ending.rpartition("/")[2]] if file.endswith(f"/{ending}")]
        for ending in endings
    )
    return [found[0] for found in matches if len(found) == 1]
