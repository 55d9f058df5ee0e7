"""A store's shared settings, with their defaults."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pyrsistent import pmap, pvector
from pyrsistent.typing import PMap, PVector

from kontext.domain.records.entry import Style
from kontext.domain.records.findings import Finding
from kontext.domain.routing.paths import RepoPath

DEFAULT_STORE = RepoPath(".ai")

Numbering = Literal["date", "sequential", "none"]


class KindSettings(NamedTuple):
    """One `[store.kinds.<kind>]` table; None where it is silent."""

    path: RepoPath | None = None  # from the checkout's root
    style: Style | None = None
    numbering: Numbering | None = None
    trailer: str | None = None


class Inherit(NamedTuple):
    """One `[[inherit]]` table."""

    source: str  # as written
    tags: tuple[str, ...] = ()  # in lower case; with any, only entries that have one
    file: str = ""
    line: int = 0  # 0 for a record folder or a discovered source, which need no setting
    under: str = ""  # in a person's settings: the folder whose checkouts inherit
    is_remote: bool = False  # `source` is a URL, which is looked for among the clones nearby


class PersonalSources(NamedTuple):
    """What a person's own settings say about sources."""

    inherit: Sequence[Inherit] = ()
    findings: Sequence[Finding] = ()
    clones: Sequence[str] = ()  # folders, as written
    discover: bool = True


@dataclass(frozen=True, slots=True)
class Settings:
    """A store's settings, each at its default unless a file states it."""

    store_dir: RepoPath = DEFAULT_STORE
    kinds: PMap[str, KindSettings] = pmap()
    budget_tokens: int = 1400
    session_tokens: int = 6000  # all that hooks tell one session
    threshold_commits: int = 20
    include: PVector[str] = pvector()  # empty means every Markdown document
    exclude: PVector[str] = pvector()
    allowed_secrets: PVector[str] = pvector()
    records: PVector[str] = pvector()  # more folders of decisions; `!path` for what is none
    inherit: PVector[Inherit] = pvector()
    discover: bool = True


def choose_settings(root_file_first: Iterable[Settings]) -> Settings:
    """The root file wins, unless it sets nothing and so only marks the store."""
    return next((each for each in root_file_first if each != Settings()), Settings())
