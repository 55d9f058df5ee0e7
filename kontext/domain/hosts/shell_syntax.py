"""A shell command as words, redirections and subshells. Nothing is expanded or run.

`shlex` knows no here-documents or substitutions, and forgets what was quoted. A full grammar takes
longer to import than a hook may spend on a command.
"""

import re
from typing import NamedTuple

_DEEPEST = 16
_GAP = re.compile(r"(?:[ \t\r]++|\\\n|#[^\n]*+)*+")
_OPERATOR = re.compile(r"\d*+(<<<|<<-?|[<>]&|>>|>\||<>|[<>](?!\())|(&>>?|[;&|\n()])")
_PLAIN = re.compile(r"""[^ \t\r\n;&|<>()'"\\`$]++""")
_IN_QUOTES = r"""(?s)(?:[^"\\`$]|\\.)++"""
_SINGLE_QUOTED = r"""(?s)'([^']*+)'|\$'((?:[^'\\]|\\.)*+)'"""
_EXPANSION = r"\$(?:\(\([^()]*+\)\)|\{[^}]{0,200}+\}|\w++|[@*#?$!-])"


class Word(NamedTuple):
    text: str  # without its quotes
    is_known: bool = True  # it holds no variable and no command's output
    is_pattern: bool = False  # it has a wildcard or a brace outside quotes


class Redirection(NamedTuple):
    operator: str
    target: Word


class Command(NamedTuple):
    words: list[Word]
    redirections: list[Redirection]
    here_documents: list[str]


Script = list["Command | Script"]
"""Commands in order. An inner list is a subshell or a substitution."""


class _Unparsable(Exception):
    pass


def parse_script(text: str) -> Script | None:
    try:
        return _Scanner(text).read_script("", 0)
    except _Unparsable:
        return None


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.awaited: list[tuple[Command, Redirection]] = []  # here-documents, on the next line

    def take(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        if found := re.compile(pattern).match(self.text, self.at):
            self.at = found.end()
        return found

    def read_script(self, closer: str, depth: int) -> Script:
        if depth > _DEEPEST:
            raise _Unparsable
        script: Script = []
        command, has_case = Command([], [], []), False
        while self.take(_GAP) and self.text[self.at : self.at + 1] != closer:
            if not (operator := self.take(_OPERATOR)):
                command.words.append(self.read_word(script, closer, depth))
                has_case = has_case or command.words[-1].text == "case"
            elif (sign := operator[1] or operator[2]) not in ";&|\n()":
                self.take(_GAP)
                command.redirections.append(
                    Redirection(sign, self.read_word(script, closer, depth))
                )
                if sign in ("<<", "<<-"):
                    self.awaited.append((command, command.redirections[-1]))
            elif sign == ")":
                if not has_case:
                    raise _Unparsable
                command = Command([], [], [])  # Those words were the pattern of a `case` branch.
            else:
                script.append(command)
                command = Command([], [], [])
                if sign == "\n":
                    self.read_here_documents()
                elif sign == "(" and not self.take(r"\([^()]*+\)\)"):  # `((` is arithmetic
                    script.append(self.read_script(")", depth + 1))
        self.at += len(closer)
        return [*script, command]

    def read_here_documents(self) -> None:
        for command, (operator, end) in self.awaited:
            margin = r"\t*" if operator == "<<-" else ""
            body = self.take(rf"(?ms)(.*?)(?:^{margin}{re.escape(end.text)}\r?$|\Z)")
            command.here_documents.append(body[1] if body else "")
        self.awaited = []

    def read_word(self, script: Script, closer: str, depth: int) -> Word:
        """Its substitutions join the script, since they run before its own command."""
        start, parts, is_known, is_pattern, is_quoted = self.at, [], True, False, False
        while first := self.text[self.at : self.at + 1]:
            if first == '"':
                self.at, is_quoted = self.at + 1, not is_quoted
            elif not is_quoted and (plain := self.take(_PLAIN)):
                parts.append(plain[0])
                is_pattern = is_pattern or any(sign in plain[0] for sign in "*?[{")
            elif is_quoted and (inside := self.take(_IN_QUOTES)):
                parts.append(re.sub(r'\\\n|\\(["\\`$])', r"\1", inside[0]))
            elif first in " \t\r\n;&|()" or first == closer:
                break
            elif first == "\\":
                parts.append(self.text[self.at + 1 : self.at + 2].strip("\n"))
                self.at = min(self.at + 2, len(self.text))
            elif not is_quoted and (literal := self.take(_SINGLE_QUOTED)):
                parts.append(literal[1] or literal[2] or "")
            elif self.take(r"\$\(pwd\)"):
                parts.append("${PWD}")
                is_known = False
            elif expansion := self.take(_EXPANSION):
                parts.append(expansion[0])
                is_known = False
            elif opening := self.take(r"[$<>]\(|`"):
                script.append(self.read_script("`" if opening[0] == "`" else ")", depth + 1))
                parts.append("$_")
                is_known = False
            elif first == "$":
                parts.append(first)
                self.at += 1
            else:
                break
        if is_quoted or self.at == start:
            raise _Unparsable
        return Word("".join(parts), is_known, is_pattern)
