"""Which of a program's arguments may be files, and which of those it changes."""

import re
from collections.abc import Iterator, Sequence

from kontext.domain.hosts.named_files import NamedFile, patched_files
from kontext.domain.hosts.shell_state import path_of
from kontext.domain.hosts.shell_syntax import Word

_NAME_NO_FILES = {"echo", "printf", "kontext", "mkdir", "which", "apply_patch"}
_TAKE_A_PATTERN = {"grep", "egrep", "fgrep", "rg", "ag", "sed", "awk", "jq"}
_GIVE_THE_PATTERN = ("-e", "-f", "--regexp", "--expression", "--file")
_TAKE_A_FOLDER = {"git", "make"}  # after -C
_INTERPRETERS = {"python", "node", "ruby", "perl", "php", "bun"}
_PATH_IN_CODE = r"""["']([^\s"'\\$]{0,200}\.[A-Za-z]\w{0,9})["']"""
_FILE_IN_DIFF = r"(?m)^(?:--- |\+\+\+ )(?:[ab]/)?([^\t\r\n]+)"


def files_in_words(program: str, words: Sequence[Word], folder: str | None) -> Iterator[NamedFile]:
    """With no program, the words are assignments."""
    if program in _NAME_NO_FILES:
        return
    options = [word.text for word in words if word.text.startswith("-")]
    edits = program in ("tee", "touch", "mv", "rm") or _is_edit_in_place(program, options)
    has_pattern = any(each.startswith(_GIVE_THE_PATTERN) for each in options)
    awaits_pattern = program in _TAKE_A_PATTERN and not has_pattern
    before = ""
    for at, word in enumerate(words):
        option, before = before, word.text
        if option == "-C" and program in _TAKE_A_FOLDER:
            folder = path_of(word, folder)
        elif program == "git" and option in ("-m", "-am", "--message"):
            continue
        elif word.text.startswith("-") or program in ("", "dd"):
            yield from named_by(word._replace(text=word.text.partition("=")[2]), folder)
        elif awaits_pattern:
            awaits_pattern = False
        elif program in ("cp", "mv") and at == len(words) - 1:
            yield from _find_copies(words[:at], word, folder)
        else:
            is_made = program in ("tee", "touch")
            yield from named_by(word, folder, is_certain=is_made, is_edited=edits)
            if ":" in word.text and "://" not in word.text:  # `a.py::test`, `a.py:9`, `HEAD:a.py`
                part = word.text.split(":")[1 if program == "git" else 0]
                yield from named_by(word._replace(text=part), folder)


def files_in_input(
    program: str, arguments: Sequence[str], inputs: Sequence[str], folder: str | None
) -> Iterator[NamedFile]:
    """The files of a patch or of a short program, which come as an argument or a here-document."""
    text = "\n".join([*arguments, *inputs])
    if program == "apply_patch":
        for named in patched_files(text):
            yield from named_by(Word(named.path), folder, is_certain=True, is_edited=True)
    elif program == "patch" or (program == "git" and "apply" in arguments[:1]):
        for path in re.findall(_FILE_IN_DIFF, text):
            yield from named_by(Word(path), folder, is_edited=True)
    elif program.rstrip("0123456789.") in _INTERPRETERS:
        for path in re.findall(_PATH_IN_CODE, text):
            yield from named_by(Word(path), folder)


def named_by(
    word: Word, folder: str | None, *, is_certain: bool = False, is_edited: bool = False
) -> Iterator[NamedFile]:
    for text in _expand_braces(word.text) if word.is_pattern else [word.text]:
        if text and (path := path_of(word._replace(text=text), folder)):
            is_pattern = word.is_pattern and any(sign in text for sign in "*?[")
            is_shallow = sum("*" in part for part in path.split("/")) <= 2
            yield NamedFile(
                path, is_certain and not is_pattern, is_edited, is_pattern and is_shallow
            )


def _expand_braces(text: str) -> list[str]:
    """Expand the first pair of braces, as in `src/{a,b}.ts`."""
    if not (braces := re.search(r"\{([^{},]{0,200},[^{}]{0,200})\}", text)):
        return [text]
    return [text[: braces.start()] + each + text[braces.end() :] for each in braces[1].split(",")]


def _find_copies(sources: Sequence[Word], target: Word, folder: str | None) -> Iterator[NamedFile]:
    """The target of `cp` or `mv` is a file, or the folder that the sources land in."""
    if not target.text.endswith("/"):
        yield from named_by(target, folder, is_certain=True, is_edited=True)
    for source in sources:
        if source.is_known and not source.text.startswith("-"):
            inside = f"{target.text.removesuffix('/')}/{source.text.rpartition('/')[2]}"
            yield from named_by(target._replace(text=inside), folder, is_edited=True)


def _is_edit_in_place(program: str, options: Sequence[str]) -> bool:
    return program in ("sed", "perl") and any(re.match(r"-[0a-zE]*i|--in-p", o) for o in options)
