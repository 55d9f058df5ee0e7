"""A lead as it is shown, and the command that would record it."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector

from kontext.domain.learning.leads import LeadClue, LeadSource, source_of
from kontext.domain.learning.lessons import is_fix
from kontext.domain.routing import paths
from kontext.domain.routing.references import defused
from kontext.domain.routing.relations import Repo
from kontext.domain.secrets import redact
from kontext.domain.text import one_line

_LONGEST_TITLE = 120
_LONGEST_BODY = 400
_CONVENTIONAL_PREFIX = r"^[a-z]+(?:\([^)]*\))?!?: +(?=\S)"
_PLAIN_PATH = r"[\w.][\w .+@/-]*(?:/\*\*)?"


@dataclass(frozen=True, slots=True)
class Lead:
    id: str
    source: LeadSource
    quote: str
    paths: PVector[str]  # from the checkout that was asked, so that `capture` takes them there
    reason: str
    title: str  # a commit's subject, or the heading above a rule; may be empty
    date: str | None
    ref: str | None  # opens the source; a conversation has none
    repo: Repo  # the owner of the paths


def listed_lead(clue: LeadClue, repo: Repo, folder: str, ref: str | None) -> Lead:
    """`folder` leads from the checkout that was asked to the lead's."""
    return Lead(
        id=clue.id,
        source=source_of(clue.id) or "history",
        quote=redact(clue.quote)[0],
        paths=pvector(paths.join(folder, path) for path in clue.paths),
        reason=redact(clue.reason)[0],
        title=one_line(redact(clue.title)[0], _LONGEST_TITLE),
        date=clue.date,
        ref=ref,
        repo=repo,
    )


def headline(lead: Lead) -> str:
    return one_line(" ".join(filter(None, [lead.id, lead.date, lead.ref, defused(lead.title)])))


def lines_of_lead(lead: Lead) -> Iterator[str]:
    yield headline(lead)
    yield f"  {one_line(defused(lead.reason))}"
    if lead.paths:
        yield f"  Paths: {one_line(', '.join(lead.paths))}"
    lines = _drop_title(lead).splitlines()
    yield from (f"  > {defused(line)}".rstrip() for line in lines)


def title_of(subject: str) -> str:
    title = re.sub(_CONVENTIONAL_PREFIX, "", one_line(subject, _LONGEST_TITLE))
    return title[:1].upper() + title[1:]


def capture_line(lead: Lead, dir: str | None) -> str:
    """One line that a POSIX shell takes as it is, whatever the source says."""
    said = one_line(" ".join(_drop_title(lead).split()).lstrip("-*+ "), _LONGEST_BODY)
    is_rule = lead.source == "documents"
    title = title_of(said if is_rule else lead.title)
    words = ["kontext", "capture", "--lead", lead.id]
    kind = "convention" if is_rule else "learning" if is_fix(title) else "decision"
    words += ["--kind", kind, "--title", title]
    words += ["--body", said or f"{title.rstrip('.')}."]
    words += [word for path in _select_plain_paths(lead.paths) for word in ("--path", path)]
    return shlex.join([*words, *(["--dir", dir] if dir else [])])


def quotes_by_commit(clue: LeadClue) -> list[str]:
    """What is cited of each of its commits, beginning with the subject."""
    if len(clue.commits) > 1:
        return clue.quote.split("\n")
    has_subject = clue.title in clue.quote.partition("\n")[0]
    return [clue.quote if has_subject else f"{clue.title}\n\n{clue.quote}"]


def _drop_title(lead: Lead) -> str:
    first, _, rest = lead.quote.partition("\n")
    is_subject = lead.source == "history" and lead.title and lead.title in one_line(first)
    return rest.strip() if is_subject else lead.quote


def _select_plain_paths(files: Sequence[str]) -> list[str]:
    return [file for file in files if re.fullmatch(_PLAIN_PATH, file)]
