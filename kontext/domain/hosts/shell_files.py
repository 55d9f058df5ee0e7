"""The files that a shell command may name, following its changes of directory."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kontext.domain import limits
from kontext.domain.hosts.fields import Fields, get_texts
from kontext.domain.hosts.named_files import NamedFile
from kontext.domain.hosts.shell_programs import files_in_input, files_in_words, named_by
from kontext.domain.hosts.shell_state import ShellState
from kontext.domain.hosts.shell_syntax import Command, Script, Word, parse_script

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


def files_in_script(text: str, folder: str = "") -> Iterator[NamedFile]:
    return _scan_text(text, ShellState.start_in(folder), 0)


def find_files_in_command(arguments: Fields) -> Iterator[NamedFile]:
    """For the arguments of a shell tool, whose command is a script or a program's own words."""
    field = "command" if arguments.get("command") else "cmd"
    words = get_texts(arguments, field)
    folder = next((text for name in _FOLDER_ARGUMENTS for text in get_texts(arguments, name)), "")
    if sum(map(len, words)) > limits.HOOK_TEXT_CHARACTERS:
        return iter(())
    if isinstance(arguments.get(field), str):
        return files_in_script(words[0], folder)
    return _scan_script([Command(list(map(Word, words)), [], [])], ShellState.start_in(folder), 0)


def _scan_text(text: str, state: ShellState, depth: int) -> Iterator[NamedFile]:
    if depth <= _DEEPEST:
        yield from _scan_script(parse_script(text) or [], state, depth)


def _scan_script(script: Script, state: ShellState, depth: int) -> Iterator[NamedFile]:
    for step in script:
        if not isinstance(step, Command):
            yield from _scan_script(step, state, depth)
            continue
        words = list(map(state.expand_word, step.words))
        start = _find_program(words)
        program = _get_program_name(words[start]) if words[start:] else ""
        arguments = words[start + 1 :]
        if not program or program == "export":
            yield from files_in_words("", words, state.folder)
            state = state.assign_variables(words)
        elif program in ("cd", "pushd", "popd"):
            state = state.change_folder(program, arguments)
        else:
            inner = _apply_wrappers(state, words[:start])
            yield from _scan_program(program, arguments, step.here_documents, inner, depth)
        for operator, target in step.redirections if program != "[[" else ():
            if operator in (*_WRITING, "<", "<>"):
                is_written = operator != "<"
                yield from named_by(
                    state.expand_word(target),
                    state.folder,
                    is_certain=is_written,
                    is_edited=is_written,
                )


def _scan_program(
    program: str, arguments: Sequence[Word], inputs: Sequence[str], state: ShellState, depth: int
) -> Iterator[NamedFile]:
    texts = [word.text for word in arguments]
    if program == "eval":
        yield from _scan_text(" ".join(texts), state, depth + 1)
    elif program in _SHELLS and (scripts := _list_scripts(texts) or inputs):
        yield from _scan_text(scripts[0], state, depth + 1)
    else:
        yield from files_in_words(program, arguments, state.folder)
        yield from files_in_input(program, texts, inputs, state.folder)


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


def _apply_wrappers(state: ShellState, wrappers: Sequence[Word]) -> ShellState:
    """`env -C` gives its program another directory."""
    folders = [value for option, value in pairwise(wrappers) if option.text == "-C"]
    return state.change_folder("cd", folders) if folders else state


def _list_scripts(arguments: Sequence[str]) -> list[str]:
    """The scripts that a shell is given after `-c`, `-lc` and the like."""
    after = pairwise(each for each in arguments if each != "--")
    return [text for option, text in after if re.fullmatch(r"-[a-z]*c[a-z]*", option)]
