"""Which leads are listed, how each is shown, and the command that would record it."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector

from kontext.domain.learning.leads import MOST_PATHS, FoundLead, LeadSource, parse_lead_source
from kontext.domain.learning.lessons import is_fix
from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import Focus, anchor_path, compile_glob
from kontext.domain.routing import paths
from kontext.domain.routing.references import escape_references
from kontext.domain.routing.relations import Repo
from kontext.domain.secrets.redaction import redact
from kontext.domain.text import fit_line

_LONGEST_TITLE = 120
_LONGEST_BODY = 400
_CONVENTIONAL_PREFIX = r"^[a-z]+(?:\([^)]*\))?!?: +(?=\S)"
_PLAIN_PATH = r"[\w.][\w .+@/-]*(?:/\*\*)?"


_MANY_LEADS = 50
_PADDING = 1.6  # a score below which a commit has seldom given a reason that lasts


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


def drop_weak_leads(history: Sequence[FoundLead]) -> Sequence[FoundLead]:
    """Drop the weak leads of a long history, where chance words alone could fill a list."""
    if len(history) < _MANY_LEADS:
        return history
    least = min(_PADDING, max(clue.score for clue in history) / 2)
    return [clue for clue in history if clue.score >= least]


def drop_recorded_leads(clues: Iterable[FoundLead], entries: Sequence[Entry]) -> list[FoundLead]:
    """Drop the leads that an entry cites, so that one which a teammate has used is gone too."""
    titles = {entry.title.casefold() for entry in entries}
    commits = {commit[:7] for entry in entries for commit in entry.commits}
    passages = {ref.partition(":")[2].partition(":")[2] for e in entries for ref in e.external_refs}

    def is_recorded(clue: FoundLead) -> bool:
        if clue.passage:
            file, first, last = clue.passage
            spellings = (f"L{first}-{last}", f"L{first}" if first == last else "")
            return any(f"{file}#{lines}" in passages for lines in spellings)
        return len(clue.commits) == 1 and (
            clue.commits[0][:7] in commits or make_title(clue.title).casefold() in titles
        )

    return [clue for clue in clues if not (entries and is_recorded(clue))]


def focus_lead(
    clue: FoundLead, foci: Sequence[Focus], most: int | None = MOST_PATHS
) -> FoundLead | None:
    """The lead with the paths that were asked about first; None if it has none of them."""

    def is_asked(path: str) -> bool:
        spelt = path if path.endswith("/**") else anchor_path(path)
        return any(map(compile_glob(spelt).overlaps, foci))

    asked = list(filter(is_asked, clue.paths)) if foci else []
    if foci and not asked:
        return None
    return clue._replace(paths=list(dict.fromkeys([*asked, *clue.paths]))[:most])


def present_lead(clue: FoundLead, repo: Repo, folder: str, ref: str | None) -> Lead:
    """`folder` leads from the checkout that was asked to the lead's."""
    return Lead(
        id=clue.id,
        source=parse_lead_source(clue.id) or "history",
        quote=redact(clue.quote)[0],
        paths=pvector(paths.join(folder, path) for path in clue.paths),
        reason=redact(clue.reason)[0],
        title=fit_line(redact(clue.title)[0], _LONGEST_TITLE),
        date=clue.date,
        ref=ref,
        repo=repo,
    )


def format_headline(lead: Lead) -> str:
    return fit_line(
        " ".join(filter(None, [lead.id, lead.date, lead.ref, escape_references(lead.title)]))
    )


def format_lead(lead: Lead) -> Iterator[str]:
    yield format_headline(lead)
    yield f"  {fit_line(escape_references(lead.reason))}"
    if lead.paths:
        yield f"  Paths: {fit_line(', '.join(lead.paths))}"
    lines = _drop_title(lead).splitlines()
    yield from (f"  > {escape_references(line)}".rstrip() for line in lines)


def make_title(subject: str) -> str:
    title = re.sub(_CONVENTIONAL_PREFIX, "", fit_line(subject, _LONGEST_TITLE))
    return title[:1].upper() + title[1:]


def format_capture_command(lead: Lead, dir: str | None) -> str:
    """One line that a POSIX shell takes as it is, whatever the source says."""
    said = fit_line(" ".join(_drop_title(lead).split()).lstrip("-*+ "), _LONGEST_BODY)
    is_rule = lead.source == "documents"
    title = make_title(said if is_rule else lead.title)
    words = ["kontext", "capture", "--lead", lead.id]
    kind = "convention" if is_rule else "learning" if is_fix(title) else "decision"
    words += ["--kind", kind, "--title", title]
    words += ["--body", said or f"{title.rstrip('.')}."]
    words += [word for path in _select_plain_paths(lead.paths) for word in ("--path", path)]
    return shlex.join([*words, *(["--dir", dir] if dir else [])])


def list_commit_quotes(clue: FoundLead) -> list[str]:
    """What is cited of each of its commits, beginning with the subject."""
    if len(clue.commits) > 1:
        return clue.quote.split("\n")
    has_subject = clue.title in clue.quote.partition("\n")[0]
    return [clue.quote if has_subject else f"{clue.title}\n\n{clue.quote}"]


def _drop_title(lead: Lead) -> str:
    first, _, rest = lead.quote.partition("\n")
    is_subject = lead.source == "history" and lead.title and lead.title in fit_line(first)
    return rest.strip() if is_subject else lead.quote


def _select_plain_paths(files: Sequence[str]) -> list[str]:
    return [file for file in files if re.fullmatch(_PLAIN_PATH, file)]
