"""How a checkout names and lays out its entries, so that a new one looks like the others."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

from kontext.domain.knowledge import layout
from kontext.domain.knowledge.catalog import Catalog, adr_number
from kontext.domain.knowledge.entry import Entry, Style
from kontext.domain.knowledge.layout import Shelf
from kontext.domain.knowledge.settings import KindSettings, Numbering, Settings
from kontext.domain.routing import paths
from kontext.domain.routing.paths import RepoPath

_DATED = re.compile(r"(?:19|20)\d\d(-?)\d\d\1\d\d(?!\d)")
_NUMBERED = re.compile(r"(\D*)(\d+)([-_ .]?)")


class HouseStyle(NamedTuple):
    shelf: Shelf
    style: Style
    numbering: Numbering
    model: str  # the name of a recent entry there, whose prefix a new one copies


def house_style(
    kind: str,
    governed: Sequence[str],
    settings: Settings,
    shelves: Sequence[Shelf],
    catalog: Catalog,
    has_store: bool,
) -> HouseStyle | None:
    """None if the checkout has nowhere to keep this kind."""
    held = {
        shelf: [e for e in catalog.entries if paths.is_within(e.file, shelf.folder)]
        for shelf in shelves
        if shelf.kind == kind
    }
    usable = [
        s
        for s, entries in held.items()
        if entries or (not s.is_guess and (has_store or s.holds_adrs))
    ]
    if not usable:
        return None
    configured = layout.configured_folder(settings, kind)

    def fit(shelf: Shelf) -> tuple[bool, int, int, int, bool]:
        nearness = _nearness(shelf, governed)
        depth = _package_of(shelf).count("/") + bool(_package_of(shelf))
        return shelf.folder == configured, nearness, -depth, len(held[shelf]), shelf.holds_adrs

    shelf = max(usable, key=fit)
    own, recent = settings.kinds.get(kind, KindSettings()), held[shelf][-10:]
    styles = Counter(entry.style for entry in reversed(recent)).most_common(1)
    usual: Style = (styles[0][0] if styles else "nygard") if shelf.holds_adrs else "frontmatter"
    numbering = own.numbering or _numbering(shelf, recent)
    model = next(
        (paths.name_of(e.file) for e in reversed(recent) if _numbering_of(e) == numbering), ""
    )
    return HouseStyle(shelf, own.style or usual, numbering, model)


def new_file(
    house: HouseStyle, slug: str, today: str, taken: Collection[str], ids: Collection[str]
) -> tuple[RepoPath, int | None]:
    """A file, and its number, that nothing in `taken` has. Its stem is none of the `ids`."""
    folder, number, prefix = house.shelf.folder, None, ""
    if house.numbering == "sequential":
        numbers = (adr_number(file) for file in taken if paths.is_within(file, folder))
        number = max(filter(None, numbers), default=0) + 1
        like = _NUMBERED.match(house.model or "0001-")
        assert like is not None
        prefix = f"{like[1]}{number:0{len(like[2])}}{like[3].strip('.') or '-'}"
    elif house.numbering == "date":
        dated = _DATED.match(house.model)
        prefix = today.replace("-", dated[1] if dated else "-") + "-"
    names = {paths.stem_of(file).lower() for file in taken} | {each.lower() for each in ids}
    stems = (f"{prefix}{slug}" + (f"-{n}" if n > 1 else "") for n in count(1))
    stem = next(stem for stem in stems if stem.lower() not in names)
    return RepoPath(f"{folder}/{stem}.md"), number


def _package_of(shelf: Shelf) -> str:
    """`packages/web` for `packages/web/docs/adr`; empty for the checkout's own folders."""
    parts = shelf.folder.split("/")[:-1] if shelf.holds_adrs else []
    while parts and parts[-1].lower() in ("doc", "docs", "documentation", "architecture"):
        parts.pop()
    return "/".join(parts)


def _nearness(shelf: Shelf, governed: Sequence[str]) -> int:
    package = _package_of(shelf)
    holds_all = governed and all(paths.is_within(path.lstrip("/"), package) for path in governed)
    return len(package) if package and holds_all else 0


def _numbering(shelf: Shelf, recent: Sequence[Entry]) -> Numbering:
    usual = Counter(map(_numbering_of, reversed(recent))).most_common(1)
    if shelf.holds_adrs:
        return usual[0][0] if usual else "sequential"
    if shelf.kind != "decision":
        return "none"
    is_padded = bool(recent) and paths.name_of(recent[0].file).startswith("0")
    return "sequential" if usual and usual[0][0] == "sequential" and is_padded else "date"


def _numbering_of(entry: Entry) -> Numbering:
    if _DATED.match(paths.name_of(entry.file)):
        return "date"
    return "none" if adr_number(entry.file) is None else "sequential"
