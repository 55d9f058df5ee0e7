"""What a script has told its shell so far: the directory, and variables set to plain text."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kontext.domain import limits
from kontext.domain.hosts.named_files import within
from kontext.domain.hosts.shell_syntax import Word

_VARIABLE = r"\$(?:(\w+)|\{(\w+)\})"
_MOST_REMEMBERED = 50  # variables, and also pushed folders


class ShellState(NamedTuple):
    """What a script has set so far. A folder is None if only running the script would show it."""

    folder: str | None
    previous: str | None  # for `cd -`
    pushed: tuple[str | None, ...]  # for `popd`, the latest first
    variables: Mapping[str, str]

    @staticmethod
    def start_in(folder: str) -> "ShellState":
        return ShellState(folder, None, (), {"HOME": "~"})

    def change_folder(self, program: str, arguments: Sequence[Word]) -> "ShellState":
        """The state after `cd`, `pushd` or `popd`."""
        operands = [word for word in arguments if word.text == "-" or word.text[:1] != "-"]
        target, pushed = operands[0] if operands else Word("~"), self.pushed
        there = self.previous if target.text == "-" else path_of(target, self.folder)
        if program == "popd":
            there, pushed = pushed[0] if pushed else None, pushed[1:]
        elif program == "pushd":
            pushed = (self.folder, *pushed[:_MOST_REMEMBERED])
        return self._replace(folder=there, previous=self.folder, pushed=pushed)

    def assign_variables(self, words: Sequence[Word]) -> "ShellState":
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


def path_of(word: Word, folder: str | None) -> str | None:
    if not word.is_known or (folder is None and not word.text.startswith(("/", "~/"))):
        return None
    path = within(folder or "", word.text)
    return path if len(path) <= limits.PATH_BYTES else None
