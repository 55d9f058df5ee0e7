"""Text above a record's first heading, where labels such as `Decision:` stand for headings."""

from collections.abc import Sequence

from kontext.domain.documents.languages import heading_meaning

_MOST_LINES = 60
_LONGEST_LABEL = 30


def labelled_decision(lines: Sequence[str]) -> list[str]:
    """What stands after the label of the decision, up to the label of another part."""
    meanings = [heading_meaning(label) if label else None for label in _list_labels(lines)]
    if "decision" not in meanings:
        return []
    start = meanings.index("decision")
    below = lines[start + 1 : _MOST_LINES]
    if value := lines[start].replace("：", ":", 1).partition(":")[2].removeprefix("**").strip():
        ends = (n for n, label in enumerate(_list_labels(below)) if label or not below[n])
        return [value, *below[: next(ends, None)]]
    ends = (n for n, line in enumerate(below) if _opens_a_part(line, lines[start]))
    return list(below[: next(ends, None)])


def without_header(lines: Sequence[str]) -> Sequence[str]:
    """A team's own fields, such as `Approval level: low`, say nothing of its decision."""
    labels = _list_labels(lines)
    fields = [n for n, label in enumerate(labels) if label and ":" in lines[n]]
    is_header = len(fields) > 1 or any(heading_meaning(labels[n]) == "context" for n in fields)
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
    return bool(label) and (is_alike or heading_meaning(label) is not None)
