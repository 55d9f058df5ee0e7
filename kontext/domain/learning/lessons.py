"""Whether a commit's message teaches something, and the passage of it that does."""

import re
from typing import Literal, NamedTuple

from kontext.domain import commit_messages
from kontext.domain.documents.markdown import body_of
from kontext.domain.learning.cues import CAUSE, CHOICE, HARM, LIMIT, lasting_share, weight_of
from kontext.domain.learning.leads import LONGEST_QUOTE, shortened
from kontext.domain.secrets import redact

LessonKind = Literal["revert", "fix", "choice"]

_LONGEST_READ = 6000
_SHORTEST_EXPLANATION = 10
_LEAST_WEIGHT = 2.0
_FEWEST_WORDS_OF_A_CAUSE = 8

# The patterns are for lower case: one that ignores case takes several times as long.
_BACK = re.compile(r"revert|roll ?back|back out")
_HINT = re.compile(f"{CAUSE.pattern}|{CHOICE.pattern}|{_BACK.pattern}")
_ROUTINE = re.compile(
    r"\W*+(?:merge (?:pull|pr|branch|remote|tag|main|master)\b|(?:\S+: )?bump|wip\b"
    r"|fixup!|squash!|amend!"
    r"|(?:prepare (?:for )?)?(?:release\W*+(?:$|notes|v?\d)|v?\d+\.\d)"
    r"|(?:chore|build|fix)\(deps(?!.*\b(?:replac|swap|switch|migrat))"
    r"|(?:docs?|style)[:(]|(?:\S+: )?up(?:dat|grad)e \S+ .*\b(?:v\d|\d+\.\d))"
    r"|.*\b(?:typos?|spelling|changelog)\b"
)
_FIX = re.compile(r"\b(?:(?:bug|hot)?fix(?:e[sd])?|prevent|work ?around|regression)\b")
_RECORDED = re.compile(r"(?m)^(?:Decision|Convention|Learning|Incident): \S+$")
_NOT_PROSE = re.compile(r"(?s)```.*?(?:```|\Z)|https?://\S+|(?m:^(?:    |\t|>).*?$)")
_SQUASHED = re.compile(r"\n\s*\n\* ")  # the subject of a commit that was squashed into this one
_INNER_SUBJECT = re.compile(r"(?:\* |(?:fix|feat|chore|build|refactor)[(:]).*")
_REVERT_SUBJECT = re.compile(r'(?i)^(?:partial(?:ly)? )?revert\w*:? *(?:".*"|\S+$)?')
_REVERT_LINE = re.compile(r"(?i)(?:this )?(?:partially )?reverts (?:commit )?\S+|[0-9a-f]{40}\.?")


class Lesson(NamedTuple):
    kind: LessonKind
    weight: float
    quote: str


def is_routine(message: str) -> bool:
    """Whether the commit is a release, an upgrade or a tidying, or already has its entry."""
    subject = commit_messages.plain_subject(message).lower()
    return bool(_ROUTINE.match(subject) or _RECORDED.search(message))


def is_fix(message: str) -> bool:
    return _FIX.search(commit_messages.subject_of(message).lower()) is not None


def is_fix_of_behaviour(message: str) -> bool:
    subject = commit_messages.subject_of(message).lower()
    return is_fix(message) and lasting_share(subject, "") == 1


def may_teach(message: str) -> bool:
    """A quick test that passes every message with a lesson, since most have none."""
    subject, _, body = message[:_LONGEST_READ].lower().partition("\n")
    if _HINT.search(subject) or _BACK.search(body):
        return True
    has_body = len(body) > _SHORTEST_EXPLANATION
    return has_body and bool(_FIX.search(subject) or CAUSE.search(body) or LIMIT.search(body))


def lesson_of(message: str) -> Lesson | None:
    subject, quote = commit_messages.plain_subject(message).lower(), best_quote(message)
    explanation = _extract_explanation(quote, message)
    prose, weight = _extract_prose(explanation), _weigh_passage(explanation)
    squashed = len(_SQUASHED.findall(message[:_LONGEST_READ]))
    # In a large squash, the paragraph may be about a step that a later step took back.
    share = lasting_share(subject, prose) * (0.6 if not prose or squashed > 3 else 1)
    if commit_messages.is_revert(subject if squashed > 1 else message):
        weight = max(weight, _weigh_passage(_REVERT_SUBJECT.sub("", subject)))
        return Lesson("revert", (weight + 2) * share, quote) if weight or prose else None
    kind: LessonKind = "fix" if _FIX.search(subject) else "choice"
    # A fix may explain its cause in any words at all.
    is_told = kind == "fix" and len(prose.split()) >= _FEWEST_WORDS_OF_A_CAUSE
    if CHOICE.search(subject) or CAUSE.search(subject) or (is_told and share == 1):
        weight = max(weight, _LEAST_WEIGHT)
    elif weight < _LEAST_WEIGHT or not (is_told or CAUSE.search(prose) or LIMIT.search(prose)):
        return None
    is_grave = HARM.search(subject) or LIMIT.search(subject)
    return Lesson(kind, (weight + (0.5 if is_grave else 0)) * share, quote)


def lesson_of_note(text: str) -> Lesson | None:
    """For the release note that a commit brought, where some projects explain their fixes."""
    note = shortened(redact(body_of(text))[0].strip())
    prose = _extract_prose(note)
    if not (CAUSE.search(prose) or (len(prose) > 160 and HARM.search(prose))):
        return None
    # Its first sentence says what was fixed; the cause takes another.
    weight = _weigh_passage(note) * lasting_share("", prose) * (1 if len(prose) > 220 else 0.75)
    return Lesson("fix", weight, note) if weight >= _LEAST_WEIGHT else None


def best_quote(message: str) -> str:
    """The weightiest paragraph with what stands around it, or else the subject."""
    text = message.strip()[:_LONGEST_READ].replace("\r", "")
    spans = _find_paragraphs(text)
    substantial = [at for at, span in enumerate(spans) if _has_substance(text[slice(*span)])]
    if not substantial:
        return commit_messages.subject_of(text)
    at = substantial[0]
    if len(substantial) > 1:  # the point tends to come first, and asides last
        at = max(
            substantial, key=lambda it: _weigh_passage(shortened(text[slice(*spans[it])])) * 0.9**it
        )
    start, end = spans[at]
    # Its neighbours come too while there is room, but never across a part of a template.
    for first, last in [*reversed(spans[:at]), (0, 0), *spans[at + 1 :]]:
        between = text[last:start] if first < start else text[end:first]
        is_next = not _REVERT_LINE.sub(
            "", between.partition("\n")[2] if not last else between
        ).strip()
        if is_next and max(end, last) - min(start, first) <= LONGEST_QUOTE:
            start, end = min(start, first), max(end, last)
    return shortened(text[start:end])


def _extract_explanation(quote: str, message: str) -> str:
    """The quote without the commit's subject, or those of commits that were squashed into it."""
    body = quote.removeprefix(commit_messages.subject_of(message))
    return "\n\n".join(filter(_has_substance, body.split("\n\n")))


def _has_substance(paragraph: str) -> bool:
    is_a_subject = _INNER_SUBJECT.fullmatch(paragraph.strip())
    prose = _extract_prose(paragraph)
    return len(prose.split()) > 2 and (not is_a_subject or bool(CAUSE.search(prose)))


def _find_paragraphs(text: str) -> list[tuple[int, int]]:
    """Where the author's own paragraphs stand in a message."""
    spans, at = [], len(text.partition("\n")[0])
    for paragraph in re.split(r"\n\s*\n", commit_messages.explanation(text)):
        # Where a part of a template was taken out of it, its lines still stand in the message.
        for piece in [paragraph] if paragraph in text else paragraph.split("\n"):
            if (piece := piece.strip()) and (start := text.find(piece, at)) >= 0:
                at = start + len(piece)
                spans.append((start, at))
    return spans


def _weigh_passage(passage: str) -> float:
    prose = _extract_prose(passage)
    is_a_list = len(re.findall(r"(?m)^[*-] ", passage)) > 2  # of changes, with no one lesson
    return weight_of(prose) * (0.7 if is_a_list else 1) + (0.5 if len(prose) > 160 else 0)


def _extract_prose(passage: str) -> str:
    return " ".join(_REVERT_LINE.sub(" ", _NOT_PROSE.sub(" ", passage)).lower().split())
