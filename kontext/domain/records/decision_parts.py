"""Where a record states its decision: under a heading, or after a label in its opening lines."""

import re
from collections.abc import Sequence

from kontext.domain.records.languages import classify_heading
from kontext.domain.records.outline import ProseSection
from kontext.domain.records.ruled_out import is_about_alternatives

_NUMBERING = r"[\d. *]*+"
_DECISION = (
    rf"(?i){_NUMBERING}(?:(?:the|proposed|final|key) decisions?"
    r"|(?:chosen|selected|recommended) (?:option|solution|approach))[:* ]*+$"
)
ABSTRACT_HEADING = (
    rf"(?i){_NUMBERING}(?:(?:executive |decision )?summary|abstract|tl;?dr|proposal)[:* ]*+$"
)
ASIDE_HEADING = (
    rf"(?i){_NUMBERING}(?:status|date|meta(?:data|\W*+$)|(?:table of )?contents|changelog"
    r"|references|links|evidence$|related|paths|tags|glossary|terminology|(?:\w++ )?history"
    r"|authors?\b|(?:approv|review|decid|stakehold|own)ers\b|reviews|participants|open questions"
    r"|decision drivers|goals|(?:guiding )?principles|definitions|legend|(?:prior|current) \w++$"
    r"|.*\b(?:options?|alternatives?|consequences|scope|non-goals)\b|.*不采用)"
)
SOLUTION_HEADING = (
    rf"(?i){_NUMBERING}(?:the )?(?:proposed |possible |general |basic |high.level )?"
    r"(?:solution|approach|design|recommendation|resolution|outcome|conclusion|policy|rules?|fix"
    r"|guidance|overview|how|behaviou?r|specification|implementation|changes?)[:* ]*+$"
)
_BACKGROUND = r"(?i).*\b(?:context|background|motivation|problems?|why|rationale|examples?)\b"
_MOST_LINES = 60
_LONGEST_LABEL = 30


def find_decision_sections(sections: Sequence[ProseSection]) -> list[int]:
    """The positions of the Decision section and of its parts, but for those that only discuss."""
    headed = (n for n, section in enumerate(sections) if is_decision_heading(section.title))
    start = min(headed, key=lambda n: sections[n].level, default=None)
    if start is None:
        return []
    found, skipped_level = [start], None
    for n, part in enumerate(sections[start + 1 :], start + 1):
        if part.level <= sections[start].level:
            break
        if skipped_level is None or part.level <= skipped_level:
            is_aside = re.match(ASIDE_HEADING, part.title) or is_about_alternatives(part.title)
            skipped_level = part.level if is_aside else None
            found += [] if is_aside else [n]
    return found


def is_decision_heading(heading: str) -> bool:
    return classify_heading(heading) == "decision" or re.match(_DECISION, heading) is not None


def is_background(heading: str) -> bool:
    is_aside = re.match(_BACKGROUND, heading) or re.match(ASIDE_HEADING, heading)
    return bool(is_aside) or classify_heading(heading) == "context"


def find_labelled_decision(lines: Sequence[str]) -> list[str]:
    """What stands after the label of the decision, up to the label of another part."""
    meanings = [classify_heading(label) if label else None for label in _list_labels(lines)]
    if "decision" not in meanings:
        return []
    start = meanings.index("decision")
    below = lines[start + 1 : _MOST_LINES]
    if value := lines[start].replace("：", ":", 1).partition(":")[2].removeprefix("**").strip():
        ends = (n for n, label in enumerate(_list_labels(below)) if label or not below[n])
        return [value, *below[: next(ends, None)]]
    ends = (n for n, line in enumerate(below) if _opens_a_part(line, lines[start]))
    return list(below[: next(ends, None)])


def strip_header(lines: Sequence[str]) -> Sequence[str]:
    """A team's own fields, such as `Approval level: low`, say nothing of its decision."""
    labels = _list_labels(lines)
    fields = [n for n, label in enumerate(labels) if label and ":" in lines[n]]
    is_header = len(fields) > 1 or any(classify_heading(labels[n]) == "context" for n in fields)
    if not is_header:
        return lines
    blank = next((n for n in range(fields[-1], len(lines)) if not lines[n]), len(lines))
    return [*lines[: fields[0]], *lines[blank:]]


def _list_labels(lines: Sequence[str]) -> list[str]:
    return [_find_label(line) for line in lines[:_MOST_LINES]]


def _find_label(line: str) -> str:
    """The few words before a colon, or a word that is alone on its line."""
    label, colon, _ = line[: 2 * _LONGEST_LABEL].replace("：", ":", 1).partition(":")
    label = label.strip("-*_ ")
    is_short = len(label) <= _LONGEST_LABEL and label.count(" ") <= (2 if colon else 0)
    return label if is_short and label.replace(" ", "").isalpha() else ""


def _opens_a_part(line: str, own: str) -> bool:
    label = _find_label(line)
    is_alike = own.endswith(":") and line.endswith(":") and line[:2] == own[:2]
    return bool(label) and (is_alike or classify_heading(label) is not None)
