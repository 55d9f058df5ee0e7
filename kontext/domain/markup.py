"""Putting users' text into a Markdown report so that it stays text.

A report is rendered as a CI job's summary and is also read raw, by a person or a model. So only
what could act as markup is escaped: `a_b [c]` stays as it is, and `<b>` gains a backslash. Each
result is meant for the middle of a line, with a space or kontext's punctuation on either side.
"""

import re
from collections.abc import Sequence

from kontext.domain.text import fit_line

_CODE_SPAN = r"(?<!`)(?P<fence>`++).+?(?<!`)(?P=fence)(?!`)"
# GitHub makes a link of a bare address, and no backslash stops it for an email address.
_ADDRESS = r"(?<![^ `])(?=[^ `]*?(?:://|(?i:www)\.|@[\w-]++\.\w))[^ `]++"
_INSIDE_A_WORD = r"(?<=[^\W_])_++(?=[^\W_])"
_MARKUP = r"[`*_~$|]|\\(?![A-Za-z0-9])|<(?! )|&(?=#?\w++;)|(?<=\])\("


def escape_text(text: str) -> str:
    """One line that renders as it reads. Its own complete code spans are still shown as code."""
    line = fit_line(text)

    def escape(found: re.Match[str]) -> str:
        if found["markup"]:
            return f"\\{found[0]}"
        if found["address"]:
            # Backticks that touch would make one longer fence.
            before = " " * line.endswith("`", 0, found.start())
            after = " " * line.startswith("`", found.end())
            return f"{before}`{found[0]}`{after}"
        return found[0]

    parts = rf"{_CODE_SPAN}|(?P<address>{_ADDRESS})|{_INSIDE_A_WORD}|(?P<markup>{_MARKUP})"
    return re.sub(parts, escape, line)


def format_code_span(text: str) -> str:
    line = fit_line(text) or " "
    fence = _choose_fence(line, 1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"


def format_code_block(lines: Sequence[str]) -> list[str]:
    """The lines between two fences that none of them can close."""
    fence = _choose_fence("\n".join(lines), 3)
    return [fence, *map(fit_line, lines), fence] if lines else []


def escape_for_ci(text: str) -> str:
    """Break up `##[...]` and `##vso[...]`, which CI runners obey anywhere in a line of a log."""
    return re.sub(r"##(?=(?:vso)?\[)", "## ", text)


def _choose_fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
