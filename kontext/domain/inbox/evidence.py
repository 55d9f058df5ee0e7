"""What `capture --evidence` adds to a draft."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from returns.result import Failure, Result, Success

from kontext.domain import reasons as core_reasons
from kontext.domain.documents.evidence_section import quoted_lines
from kontext.domain.inbox.candidate import Draft
from kontext.domain.knowledge.evidence import CodeRef
from kontext.domain.refusals import Reason, Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.relations import Relations
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.secrets import redact_lines
from kontext.domain.text import counted, lines_of, one_line

_MOST_LINES = 200
_MOST_OF_A_MESSAGE = 12

UNUSABLE = Reason(
    "bad_evidence",
    "`{given}` cannot be evidence: {cause}.",
    "Give PATH:LINES, such as src/jar.py:40-45, a commit of this repository, or a URL.",
)


class Exhibit(NamedTuple):
    ref: str  # `code:...`, a URL, or a commit's id
    markdown: str


def is_url(text: str) -> bool:
    return re.fullmatch(r"https?://[^\s<>]++", text) is not None and text.isprintable()


def is_commit_id(ref: str) -> bool:
    return ref.isalnum()


def of_url(url: str) -> Exhibit:
    return Exhibit(url, f"<{url}>")


def of_commit(commit: str, message: str, allowed_secrets: Sequence[str] = ()) -> Exhibit:
    lines = redact_lines(message.strip(), 1, _MOST_OF_A_MESSAGE, allowed_secrets)
    said = [f"> {one_line(line)}".rstrip() for line in lines if message.strip()]
    return Exhibit(commit[:12], "\n".join([f"Commit `{commit[:12]}`", "", *said]))


def of_lines(
    given: str, path: str, ref: CodeRef, text: str, allowed_secrets: Sequence[str]
) -> Result[Exhibit, Refusal]:
    """Quote some lines of `text`. `path` is the file as the entry's checkout spells it."""
    lines = lines_of(text)
    if ref.first < 1 or ref.last > len(lines):
        count, line = counted(len(lines), "line"), ref.last if ref.first else 0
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
    return Success(Exhibit(str(ref), quoted_lines(path, ref, safe)))


def with_exhibits(draft: Draft, cited: Sequence[Exhibit]) -> Draft:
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
            return Success((owner, paths.beneath(outer.root, found.place)))
    cause = f"it is outside {keeper.root}, which is to keep the entry"
    return Failure(UNUSABLE(given=found.argument, cause=cause))
