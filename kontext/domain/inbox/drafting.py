"""From what a caller sent, with its evidence, to a draft that is fit to keep."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pyrsistent import pmap
from returns.result import Failure, Result, Success

from kontext.domain import limits, reasons
from kontext.domain import reasons as core_reasons
from kontext.domain.inbox import reasons as inbox_reasons
from kontext.domain.inbox.candidate import CHALLENGE, Draft
from kontext.domain.knowledge.quoted_secrets import find_known_secrets
from kontext.domain.records.entry import parse_kind
from kontext.domain.records.evidence import CodeRef, render_quote
from kontext.domain.records.patterns import explain_invalid_pattern
from kontext.domain.refusals import Reason, Refusal
from kontext.domain.review import reasons as review_reasons
from kontext.domain.routing import paths
from kontext.domain.routing.relations import Relations
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.secrets.redaction import find_secrets, redact, redact_lines, replace_secrets
from kontext.domain.text import fit_line, format_count, split_lines

_MOST_LINES = 200
_MOST_OF_A_MESSAGE = 12
UNUSABLE = Reason(
    "bad_evidence",
    "`{given}` cannot be evidence: {cause}.",
    "Give PATH:LINES, such as src/jar.py:40-45, a commit of this repository, or a URL.",
)


def tidy_draft(
    draft: Draft, allowed_secrets: Sequence[str], known: Mapping[str, str] = pmap()
) -> Result[tuple[Draft, int], Refusal]:
    """The draft checked and normalised, with the number of secrets that were taken out.

    `known` has the secrets of the files that it quotes, each with its rule.
    """
    texts = [draft.title, draft.body, draft.summary, draft.verify or "", *draft.paths, *draft.tags]
    texts += [*draft.forbid, *draft.require, *draft.changes_with, draft.quoted]
    size = sum(len(text.encode(errors="replace")) for text in texts)
    if size > limits.CAPTURE_BYTES:
        return Failure(inbox_reasons.CAPTURE_TOO_LARGE(size=size))
    kind = CHALLENGE if draft.about else parse_kind(draft.kind)
    if kind is None:
        return Failure(reasons.UNKNOWN_KIND(kind=draft.kind))
    if (
        error := _explain_bad_field(draft) or _explain_bad_pattern(draft, allowed_secrets, known)
    ) is not None:
        return Failure(error)

    redactions = 0

    def clean(text: str) -> str:
        nonlocal redactions
        safe, count = redact(text, allowed_secrets)
        repeated = find_known_secrets(safe, known)
        redactions += count + len(repeated)
        return replace_secrets(safe, repeated)

    def line(text: str) -> str:
        return fit_line(clean(text)).strip()

    tidied = draft._replace(
        kind=kind,
        title=line(draft.title),
        body=clean(draft.body.replace("\r\n", "\n")).strip("\n"),
        summary=line(draft.summary),
        paths=tuple(dict.fromkeys(map(clean, draft.paths))),
        tags=tuple(dict.fromkeys(filter(None, map(line, draft.tags)))),
        review_by=_parse_date(draft.review_by) if draft.review_by else None,
        verify=line(draft.verify or "") or None,
        forbid=tuple(dict.fromkeys(filter(None, draft.forbid))),
        require=tuple(dict.fromkeys(filter(None, draft.require))),
        changes_with=tuple(map(clean, draft.changes_with)),
        evidence=tuple(redact(ref, allowed_secrets)[0] for ref in draft.evidence),
        quoted=clean(draft.quoted),
    )
    return Success((tidied, redactions))


def _explain_bad_field(draft: Draft) -> Refusal | None:
    if not draft.title.strip():
        return reasons.MISSING_ARGUMENT(name="title")
    if draft.review_by and _parse_date(draft.review_by) is None:
        wanted = "a date such as 2027-03-31"
        return reasons.BAD_ARGUMENT(name="review_by", value=draft.review_by, wanted=wanted)
    if draft.verify and not draft.verify.strip().isprintable():
        return reasons.BAD_ARGUMENT(
            name="verify", value="several lines", wanted="a one-line command"
        )
    from kontext.domain.records.globs import find_broken_limit

    cause = find_broken_limit(draft.paths) or find_broken_limit(draft.changes_with)
    return inbox_reasons.PATHS_PAST_LIMIT(cause=cause) if cause else None


def _explain_bad_pattern(
    draft: Draft, allowed_secrets: Sequence[str], known: Mapping[str, str]
) -> Refusal | None:
    """Refuse a pattern that cannot be kept exactly, since a tidied one would match other lines."""
    for name, patterns in {"forbid": draft.forbid, "require": draft.require}.items():
        for pattern in patterns:
            if find_secrets(pattern, allowed_secrets) or find_known_secrets(pattern, known):
                return review_reasons.BAD_PATTERN(name=name, cause="a pattern holds a secret")
            if not pattern.isprintable():
                return review_reasons.BAD_PATTERN(
                    name=name, cause="a pattern is not one plain line"
                )
            if cause := explain_invalid_pattern(name, pattern):
                return review_reasons.BAD_PATTERN(name=name, cause=cause)
    return None


def _parse_date(text: str) -> str | None:
    from kontext.domain.records.dates import parse_dates

    readings = parse_dates(text)
    return readings[0] if len(readings) == 1 else None


class EvidenceRef(NamedTuple):
    ref: str  # `code:...`, a URL, or a commit's id
    markdown: str


def is_url(text: str) -> bool:
    return re.fullmatch(r"https?://[^\s<>]++", text) is not None and text.isprintable()


def is_commit_id(ref: str) -> bool:
    return ref.isalnum()


def cite_url(url: str) -> EvidenceRef:
    return EvidenceRef(url, f"<{url}>")


def cite_commit(commit: str, message: str, allowed_secrets: Sequence[str] = ()) -> EvidenceRef:
    lines = redact_lines(message.strip(), 1, _MOST_OF_A_MESSAGE, allowed_secrets)
    said = [f"> {fit_line(line)}".rstrip() for line in lines if message.strip()]
    return EvidenceRef(commit[:12], "\n".join([f"Commit `{commit[:12]}`", "", *said]))


def cite_lines(
    given: str, path: str, ref: CodeRef, text: str, allowed_secrets: Sequence[str]
) -> Result[EvidenceRef, Refusal]:
    """Quote some lines of `text`. `path` is the file as the entry's checkout spells it."""
    lines = split_lines(text)
    if ref.first < 1 or ref.last > len(lines):
        count, line = format_count(len(lines), "line"), ref.last if ref.first else 0
        return Failure(core_reasons.LINE_PAST_END(path=path, count=count, line=line))
    quoted = lines[ref.first - 1 : ref.last]
    checks = [
        (len(quoted) > _MOST_LINES, f"it is more than {_MOST_LINES} lines"),
        (not "".join(quoted).strip(), "those lines are blank"),
        ("`" in path or not path.isprintable(), "an entry cannot spell that file's name"),
    ]
    if cause := next((cause for applies, cause in checks if applies), None):
        return Failure(UNUSABLE(given=given, cause=cause))
    safe = redact_lines(text, ref.first, ref.last, allowed_secrets)
    return Success(EvidenceRef(str(ref), render_quote(path, ref, safe)))


def attach_evidence(draft: Draft, cited: Sequence[EvidenceRef]) -> Draft:
    unique = dict(cited)
    return draft._replace(evidence=tuple(unique), quoted="\n\n".join(unique.values()))


def place_quoted_file(
    relations: Relations, keeper: Checkout, found: Location
) -> Result[tuple[Checkout, str], Refusal]:
    """Return the owner of a file to be quoted, and the file as `keeper`'s entry spells it.

    An entry quotes only its own repository and its submodules. Other lines could not be checked
    again, and may be private.
    """
    if (owner := found.checkout) is None:
        return Failure(
            found.refusal or UNUSABLE(given=found.argument, cause="it is in no checkout")
        )
    for outer in (owner, *(each.parent for each in relations.lineage(owner))):
        if outer.common_dir == keeper.common_dir:
            return Success((owner, paths.strip_folder(outer.root, found.place)))
    cause = f"it is outside {keeper.root}, which is to keep the entry"
    return Failure(UNUSABLE(given=found.argument, cause=cause))
