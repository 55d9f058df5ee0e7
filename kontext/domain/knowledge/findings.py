"""Something wrong with one line of a file."""

from dataclasses import dataclass
from typing import Literal

from kontext.domain.text import one_line

Severity = Literal["error", "warning"]


@dataclass(frozen=True, slots=True)
class Finding:
    """Something wrong at one line of a file."""

    severity: Severity
    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return one_line(f"**{self.severity}** `{self.file}:{self.line}`: {self.message}")


def error_at(file: str, line: int, message: str) -> Finding:
    return Finding("error", file, line, message)
