"""The files that a shell command may name, and which of them it changes. Nothing is run.

The scan follows changes of directory and variables that are set to plain text, and knows how the
common programs take their arguments.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from kontext.domain import limits
from kontext.domain.hosts.fields import Fields, get_texts
from kontext.domain.hosts.named_files import NamedFile, find_patched_files, resolve_path
from kontext.domain.hosts.shell_syntax import Command, Script, Word, parse_script

_VARIABLE = r"\$(?:(\w+)|\{(\w+)\})"
_MOST_REMEMBERED = 50  # variables, and also pushed folders


_NAME_NO_FILES = {"echo", "printf", "kontext", "mkdir", "which", "apply_patch"}
_TAKE_A_PATTERN = {"grep", "egrep", "fgrep", "rg", "ag", "sed", "awk", "jq"}
_GIVE_THE_PATTERN = ("-e", "-f", "--regexp", "--expression", "--file")
_TAKE_A_FOLDER = {"git", "make"}  # after -C
_INTERPRETERS = {"python", "node", "ruby", "perl", "php", "bun"}
_PATH_IN_CODE = r"""["']([^\s"'\\$]{0,200}\.[A-Za-z]\w{0,9})["']"""
_FILE_IN_DIFF = r"(?m)^(?:--- |\+\+\+ )(?:[ab]/)?([^\t\r\n]+)"


_GIT_COPYING = r"\bgit +(merge|pull|cherry-pick|checkout|restore|stash) +([^\n;&|()<>]{1,300})"
_MOST_REVISIONS = 10


_DEEPEST = 4  # shells within shells
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish"}
_KEYWORDS = {"if", "then", "elif", "else", "while", "until", "do", "!", "{", "time"}
_WRAPPERS = {  # programs that only start another, with those of their options that take a value
    **dict.fromkeys(["builtin", "command", "exec", "nohup", "npx", "stdbuf"], ()),
    "env": ("-u", "-C"),
    "nice": ("-n",),
    "sudo": ("-u", "-g"),
    "timeout": ("-s", "-k"),
    "xargs": ("-I", "-n", "-P"),
}
_RUNNERS = {"uv", "poetry", "pipenv", "pdm", "hatch"}  # before `run`
_FOLDER_ARGUMENTS = ("workdir", "dir_path", "directory", "working_directory", "cwd")
_WRITING = (">", ">>", ">|", "&>", "&>>")


class _ShellState(NamedTuple):
    """What a script has set so far. A folder is None if only running the script would show it."""

    folder: str | None
    previous: str | None  # for `cd -`
    pushed: tuple[str | None, ...]  # for `popd`, the latest first
    variables: Mapping[str, str]

    @staticmethod
    def start_in(folder: str) -> "_ShellState":
        return _ShellState(folder, None, (), {"HOME": "~"})

    def change_folder(self, program: str, arguments: Sequence[Word]) -> "_ShellState":
        """The state after `cd`, `pushd` or `popd`."""
        operands = [word for word in arguments if word.text == "-" or word.text[:1] != "-"]
        target, pushed = operands[0] if operands else Word("~"), self.pushed
        there = self.previous if target.text == "-" else _resolve_word(target, self.folder)
        if program == "popd":
            there, pushed = pushed[0] if pushed else None, pushed[1:]
        elif program == "pushd":
            pushed = (self.folder, *pushed[:_MOST_REMEMBERED])
        return self._replace(folder=there, previous=self.folder, pushed=pushed)

    def assign_variables(self, words: Sequence[Word]) -> "_ShellState":
        variables = dict(self.variables)
        for word in words:
            name, is_assignment, value = word.text.partition("=")
            if is_assignment:
                variables.pop(name, None)
                if word.is_known and len(variables) < _MOST_REMEMBERED:
                    variables[name] = value
        return self._replace(variables=variables)

    def expand_word(self, word: Word) -> Word:
        """The same word if any of its variables is unknown, or it grows too long for a path."""
        if word.is_known or len(word.text) > limits.PATH_BYTES:
            return word
        text = re.sub(r"^\$(?:PWD\b|\{PWD\})", ".", word.text)
        text = re.sub(_VARIABLE, lambda it: self.variables.get(it[1] or it[2], it[0]), text)
        is_known = "$" not in text and len(text) <= limits.PATH_BYTES
        return word._replace(text=text, is_known=True) if is_known else word


def find_files_in_command(arguments: Fields) -> Iterator[NamedFile]:
    """For the arguments of a shell tool, whose command is a script or a program's own words."""
    field = "command" if arguments.get("command") else "cmd"
    words = get_texts(arguments, field)
    folder = next((text for name in _FOLDER_ARGUMENTS for text in get_texts(arguments, name)), "")
    if sum(map(len, words)) > limits.HOOK_TEXT_CHARACTERS:
        return iter(())
    if isinstance(arguments.get(field), str):
        return find_files_in_script(words[0], folder)
    return _scan_script([Command(list(map(Word, words)), [], [])], _ShellState.start_in(folder), 0)


def find_copied_revisions(arguments: Fields) -> list[str]:
    """Words that may name what a command copies from, where git keeps no record of the source."""
    text = " ".join([*get_texts(arguments, "command"), *get_texts(arguments, "cmd")])
    found: list[str] = []
    for command, rest in re.findall(_GIT_COPYING, text[: limits.HOOK_TEXT_CHARACTERS]):
        words = re.sub(r"""(?<!\S)-m *(?:"[^"]*"|'[^']*')|["']""", "", rest).split()
        operands = [word.rpartition("..")[2] for word in words if word[0] != "-"]
        if command == "cherry-pick" or (command == "merge" and "--squash" in words):
            found += operands
        elif command == "pull" and "--squash" in words:
            found.append("FETCH_HEAD")
        elif command == "checkout" and {"-b", "-B"}.isdisjoint(words):
            found += operands[:-1][:1]
        elif command == "restore":
            found += re.findall(r"(?<!\S)(?:--source[= ]|-s *)(\S+)", " ".join(words))
        elif command == "stash" and words[:1] in (["pop"], ["apply"]):
            found.append("stash")
    return found[:_MOST_REVISIONS]


def find_files_in_script(text: str, folder: str = "") -> Iterator[NamedFile]:
    return _scan_text(text, _ShellState.start_in(folder), 0)


def _scan_text(text: str, state: _ShellState, depth: int) -> Iterator[NamedFile]:
    if depth <= _DEEPEST:
        yield from _scan_script(parse_script(text) or [], state, depth)


def _scan_script(script: Script, state: _ShellState, depth: int) -> Iterator[NamedFile]:
    for step in script:
        if not isinstance(step, Command):
            yield from _scan_script(step, state, depth)
            continue
        words = list(map(state.expand_word, step.words))
        start = _find_program(words)
        program = _get_program_name(words[start]) if words[start:] else ""
        arguments = words[start + 1 :]
        if not program or program == "export":
            yield from _find_files_in_words("", words, state.folder)
            state = state.assign_variables(words)
        elif program in ("cd", "pushd", "popd"):
            state = state.change_folder(program, arguments)
        else:
            inner = _apply_wrappers(state, words[:start])
            yield from _scan_program(program, arguments, step.here_documents, inner, depth)
        for operator, target in step.redirections if program != "[[" else ():
            if operator in (*_WRITING, "<", "<>"):
                is_written = operator != "<"
                yield from _expand_to_files(
                    state.expand_word(target),
                    state.folder,
                    is_certain=is_written,
                    is_edited=is_written,
                )


def _scan_program(
    program: str, arguments: Sequence[Word], inputs: Sequence[str], state: _ShellState, depth: int
) -> Iterator[NamedFile]:
    texts = [word.text for word in arguments]
    if program == "eval":
        yield from _scan_text(" ".join(texts), state, depth + 1)
    elif program in _SHELLS and (scripts := _list_scripts(texts) or inputs):
        yield from _scan_text(scripts[0], state, depth + 1)
    else:
        yield from _find_files_in_words(program, arguments, state.folder)
        yield from _find_files_in_input(program, texts, inputs, state.folder)


def _get_program_name(program: Word) -> str:
    return program.text.rpartition("/")[2]


def _find_program(words: Sequence[Word]) -> int:
    """The index of the program, past keywords, assignments and programs that only start another."""
    at, wrapper = 0, None
    while at < len(words):
        text, name = words[at].text, _get_program_name(words[at])
        if name in _RUNNERS and words[at + 1 : at + 2] == [Word("run")]:
            at, wrapper = at + 1, name
        elif name in _WRAPPERS:
            wrapper = name
        elif wrapper and text[:1] in "-0123456789":
            at += text in _WRAPPERS.get(wrapper, ())
        elif text not in _KEYWORDS and not ("=" in text and text.split("=")[0].isidentifier()):
            return at
        at += 1
    return len(words)


def _apply_wrappers(state: _ShellState, wrappers: Sequence[Word]) -> _ShellState:
    """`env -C` gives its program another directory."""
    folders = [value for option, value in pairwise(wrappers) if option.text == "-C"]
    return state.change_folder("cd", folders) if folders else state


def _list_scripts(arguments: Sequence[str]) -> list[str]:
    """The scripts that a shell is given after `-c`, `-lc` and the like."""
    after = pairwise(each for each in arguments if each != "--")
    return [text for option, text in after if re.fullmatch(r"-[a-z]*c[a-z]*", option)]


def _resolve_word(word: Word, folder: str | None) -> str | None:
    if not word.is_known or (folder is None and not word.text.startswith(("/", "~/"))):
        return None
    path = resolve_path(folder or "", word.text)
    return path if len(path) <= limits.PATH_BYTES else None


def _find_files_in_words(
    program: str, words: Sequence[Word], folder: str | None
) -> Iterator[NamedFile]:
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
            folder = _resolve_word(word, folder)
        elif program == "git" and option in ("-m", "-am", "--message"):
            continue
        elif word.text.startswith("-") or program in ("", "dd"):
            yield from _expand_to_files(word._replace(text=word.text.partition("=")[2]), folder)
        elif awaits_pattern:
            awaits_pattern = False
        elif program in ("cp", "mv") and at == len(words) - 1:
            yield from _find_copies(words[:at], word, folder)
        else:
            is_made = program in ("tee", "touch")
            yield from _expand_to_files(word, folder, is_certain=is_made, is_edited=edits)
            if ":" in word.text and "://" not in word.text:  # `a.py::test`, `a.py:9`, `HEAD:a.py`
                part = word.text.split(":")[1 if program == "git" else 0]
                yield from _expand_to_files(word._replace(text=part), folder)


def _find_files_in_input(
    program: str, arguments: Sequence[str], inputs: Sequence[str], folder: str | None
) -> Iterator[NamedFile]:
    """The files of a patch or of a short program, which come as an argument or a here-document."""
    text = "\n".join([*arguments, *inputs])
    if program == "apply_patch":
        for named in find_patched_files(text):
            yield from _expand_to_files(Word(named.path), folder, is_certain=True, is_edited=True)
    elif program == "patch" or (program == "git" and "apply" in arguments[:1]):
        for path in re.findall(_FILE_IN_DIFF, text):
            yield from _expand_to_files(Word(path), folder, is_edited=True)
    elif program.rstrip("0123456789.") in _INTERPRETERS:
        for path in re.findall(_PATH_IN_CODE, text):
            yield from _expand_to_files(Word(path), folder)


def _expand_to_files(
    word: Word, folder: str | None, *, is_certain: bool = False, is_edited: bool = False
) -> Iterator[NamedFile]:
    for text in _expand_braces(word.text) if word.is_pattern else [word.text]:
        if text and (path := _resolve_word(word._replace(text=text), folder)):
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
        yield from _expand_to_files(target, folder, is_certain=True, is_edited=True)
    for source in sources:
        if source.is_known and not source.text.startswith("-"):
            inside = f"{target.text.removesuffix('/')}/{source.text.rpartition('/')[2]}"
            yield from _expand_to_files(target._replace(text=inside), folder, is_edited=True)


def _is_edit_in_place(program: str, options: Sequence[str]) -> bool:
    return program in ("sed", "perl") and any(re.match(r"-[0a-zE]*i|--in-p", o) for o in options)
