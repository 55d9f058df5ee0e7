"""Fitting lines to a budget: each grows through its forms, the most needed first."""

from collections.abc import Sequence
from typing import NamedTuple

from kontext.domain import reasons
from kontext.domain.refusals import Refusal
from kontext.domain.text import quarter_tokens

Form = tuple[int, str]
"""A priority (lower is needed more) and one way to write a line."""


class Block(NamedTuple):
    heading: str
    lines: Sequence[Sequence[Form]]
    # What stands for the lines left out, with `{}` for their number. It makes the block essential.
    remainder: str | None = None
    unlisted: int = 0  # lines that were never offered, since no budget could hold them


class Fitted(NamedTuple):
    text: str
    shown: list[int]  # how many lines of each block


def fit(blocks: Sequence[Block], quarters: int) -> Fitted | None:
    """The fullest text within the budget, or None if not even the essential counts fit."""
    shown: list[dict[int, str]] = [{} for _ in blocks]
    left = quarters + 1 - sum(_size(_frame(block, 0)) for block in blocks)  # no final newline
    if left < 0:
        return None
    forms_by_priority = sorted(
        (priority, b, n, text)
        for b, block in enumerate(blocks)
        for n, forms in enumerate(block.lines)
        for priority, text in forms
    )
    stalled = set()
    for priority, b, n, text in forms_by_priority:
        block, lines = blocks[b], shown[b]
        if (priority, b) in stalled:
            continue
        if n in lines:
            cost = _size([text]) - _size([lines[n]])
        else:
            cost = _size([text, *_frame(block, len(lines) + 1)]) - _size(_frame(block, len(lines)))
        if cost <= left:
            left, lines[n] = left - cost, text
        elif block.heading or block.remainder:
            stalled.add((priority, b))  # a later, shorter line must not overtake this one
    written = []
    for block, lines in zip(blocks, shown, strict=True):
        frame = _frame(block, len(lines))
        opening = 1 if frame and block.heading else 0
        written += [*frame[:opening], *(lines[n] for n in sorted(lines)), *frame[opening:]]
    return Fitted("\n".join(written), list(map(len, shown)))


def cut(text: str, quarters: int) -> str:
    """As much of the text's start as the budget holds."""
    text = text[: max(quarters, 0)]
    while quarter_tokens(text) > max(quarters, 0):
        text = text[:-1]
    return text


def _frame(block: Block, shown: int) -> list[str]:
    """The heading and the count that go with this many of a block's lines."""
    hidden = len(block.lines) + block.unlisted - shown
    count = [block.remainder.replace("{}", str(hidden), 1)] if block.remainder and hidden else []
    return [block.heading, *count] if block.heading and (shown or count) else count


def _size(lines: Sequence[str]) -> int:
    return sum(quarter_tokens(line) + 1 for line in lines)


def explain_page(total: int, offset: int, asked: int, shown: int) -> Refusal | None:
    """Say how to see more of a list, of which `asked` items were wanted and `shown` fitted."""
    end = offset + shown
    if shown < asked:
        return reasons.MORE_LISTED(count=total - end, offset=end)
    if end < total:
        return reasons.MORE_MATCH(count=total - end)
    return reasons.PAST_THE_END(count=total) if total and not shown else None
