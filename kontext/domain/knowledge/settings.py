"""A store's shared settings, with their defaults."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from pyrsistent import pmap, pvector
from pyrsistent.typing import PMap, PVector

from kontext.domain.knowledge.entry import Style
from kontext.domain.routing.paths import RepoPath

DEFAULT_STORE = RepoPath(".ai")

Numbering = Literal["date", "sequential", "none"]


class KindSettings(NamedTuple):
    """One `[store.kinds.<kind>]` table; None where it is silent."""

    path: RepoPath | None = None  # from the checkout's root
    style: Style | None = None
    numbering: Numbering | None = None
    trailer: str | None = None


@dataclass(frozen=True, slots=True)
class Settings:
    store_dir: RepoPath = DEFAULT_STORE
    kinds: PMap[str, KindSettings] = pmap()
    budget_tokens: int = 1400
    threshold_commits: int = 20
    include: PVector[str] = pvector()  # empty means every Markdown document
    exclude: PVector[str] = pvector()
    allowed_secrets: PVector[str] = pvector()
