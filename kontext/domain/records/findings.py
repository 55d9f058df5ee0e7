"""Something wrong with one line of a file."""

from dataclasses import dataclass
from typing import Literal

from kontext.domain.markup import escape_text, format_code_span
from kontext.domain.text import fit_line

Severity = Literal["error", "warning"]


@dataclass(frozen=True, slots=True)
class Finding:
    """Something wrong at one line of a file."""

    severity: Severity
    file: str
    line: int
    message: str

    def __str__(self) -> str:
        place = format_code_span(f"{self.file}:{self.line}")
        return f"**{self.severity}** {place}: {escape_text(self.message)}"


def quote_value(value: str, longest: int = 60) -> str:
    """A file's text, for a finding. It is redacted before it is cut, which would hide a secret."""
    from kontext.domain.secrets.redaction import redact

    return fit_line(redact(value)[0], longest)


def make_error(file: str, line: int, message: str) -> Finding:
    return Finding("error", file, line, message)
