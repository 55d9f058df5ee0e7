"""Words for where a rule is broken, which the hooks share with the report."""

from collections.abc import Collection

from kontext.domain.markup import code_span
from kontext.domain.routing.references import defused
from kontext.domain.text import one_line

LONGEST_CODE = 200


def broken_at(file: str, line: int, rule: str, pattern: str) -> str:
    return f"{as_code(f'{file}:{line}', None)} {what_is_wrong(rule, pattern)}"


def what_is_wrong(rule: str, pattern: str) -> str:
    if rule == "changes_with":
        return f"changed without {as_code(pattern)}"
    return f"{'matches' if rule == 'forbid' else 'is new, and lacks'} {as_code(pattern)}"


def how_to_answer(refs: Collection[str]) -> str:
    name = min(refs).removeprefix("kx:").rpartition("/")[2] if len(refs) == 1 else "ID"
    waiver = code_span(f"kontext: allow {name}")
    return f"Mend it. For a true exception, put {waiver} in a comment on the line."


def as_code(text: str, longest: int | None = LONGEST_CODE) -> str:
    return code_span(defused(one_line(text, longest)))
