"""From what a caller sent to a draft that is fit to keep."""

from collections.abc import Sequence

from returns.result import Failure, Result, Success

from kontext.domain import limits, reasons
from kontext.domain.inbox import reasons as inbox_reasons
from kontext.domain.inbox.candidate import CHALLENGE, Draft
from kontext.domain.knowledge.entry import parse_kind
from kontext.domain.knowledge.patterns import why_invalid
from kontext.domain.refusals import Refusal
from kontext.domain.review import reasons as review_reasons
from kontext.domain.secrets import find_secrets, redact
from kontext.domain.text import one_line


def tidy(draft: Draft, allowed_secrets: Sequence[str]) -> Result[tuple[Draft, int], Refusal]:
    """The draft checked and normalised, with the number of secrets that were taken out."""
    texts = [draft.title, draft.body, draft.summary, draft.verify or "", *draft.paths, *draft.tags]
    texts += [*draft.forbid, *draft.require, *draft.changes_with, draft.quoted]
    size = sum(len(text.encode(errors="replace")) for text in texts)
    if size > limits.CAPTURE_BYTES:
        return Failure(inbox_reasons.CAPTURE_TOO_LARGE(size=size))
    kind = CHALLENGE if draft.about else parse_kind(draft.kind)
    if kind is None:
        return Failure(reasons.UNKNOWN_KIND(kind=draft.kind))
    if (error := _why_refused(draft) or _why_no_rule(draft, allowed_secrets)) is not None:
        return Failure(error)

    redactions = 0

    def clean(text: str) -> str:
        nonlocal redactions
        safe, count = redact(text, allowed_secrets)
        redactions += count
        return safe

    def line(text: str) -> str:
        return one_line(clean(text)).strip()

    tidied = draft._replace(
        kind=kind,
        title=line(draft.title),
        body=clean(draft.body.replace("\r\n", "\n")).strip("\n"),
        summary=line(draft.summary),
        paths=tuple(dict.fromkeys(map(clean, draft.paths))),
        tags=tuple(dict.fromkeys(filter(None, map(line, draft.tags)))),
        review_by=_iso_date(draft.review_by) if draft.review_by else None,
        verify=line(draft.verify or "") or None,
        forbid=tuple(dict.fromkeys(filter(None, draft.forbid))),
        require=tuple(dict.fromkeys(filter(None, draft.require))),
        changes_with=tuple(map(clean, draft.changes_with)),
        evidence=tuple(redact(ref, allowed_secrets)[0] for ref in draft.evidence),
        quoted=clean(draft.quoted),
    )
    return Success((tidied, redactions))


def _why_refused(draft: Draft) -> Refusal | None:
    if not draft.title.strip():
        return reasons.MISSING_ARGUMENT(name="title")
    if draft.review_by and _iso_date(draft.review_by) is None:
        wanted = "a date such as 2027-03-31"
        return reasons.BAD_ARGUMENT(name="review_by", value=draft.review_by, wanted=wanted)
    if draft.verify and not draft.verify.strip().isprintable():
        return reasons.BAD_ARGUMENT(
            name="verify", value="several lines", wanted="a one-line command"
        )
    from kontext.domain.knowledge.glob_limits import limit_broken_by

    cause = limit_broken_by(draft.paths) or limit_broken_by(draft.changes_with)
    return inbox_reasons.PATHS_PAST_LIMIT(cause=cause) if cause else None


def _why_no_rule(draft: Draft, allowed_secrets: Sequence[str]) -> Refusal | None:
    """Refuse a pattern that cannot be kept exactly, since a tidied one would match other lines."""
    for name, patterns in {"forbid": draft.forbid, "require": draft.require}.items():
        for pattern in patterns:
            if find_secrets(pattern, allowed_secrets):
                return review_reasons.BAD_PATTERN(name=name, cause="a pattern holds a secret")
            if not pattern.isprintable():
                return review_reasons.BAD_PATTERN(
                    name=name, cause="a pattern is not one plain line"
                )
            if cause := why_invalid(pattern):
                return review_reasons.BAD_PATTERN(name=name, cause=cause)
    return None


def _iso_date(text: str) -> str | None:
    from kontext.domain.documents.dates import readings_of

    readings = readings_of(text)
    return readings[0] if len(readings) == 1 else None
