"""How a checkout names and lays out its entries, so that a new one looks like the others."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

from kontext.domain.knowledge import layout
from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.layout import EntryFolder, FolderUse
from kontext.domain.knowledge.settings import KindSettings, Numbering, Settings
from kontext.domain.records.entry import Entry, Style
from kontext.domain.records.globs import is_exclusion
from kontext.domain.records.names import (
    find_series,
    get_record_folder,
    get_record_stem,
    get_suffix,
    is_named_by_its_folder,
    render_number_prefix,
)
from kontext.domain.routing import paths
from kontext.domain.routing.paths import RepoPath

_DATED = re.compile(r"(?:19|20)\d\d(-?)\d\d\1\d\d(?!\d)")
_Series = Mapping[str, tuple[str, int]]
_UNKNOWN = FolderUse()


class HouseStyle(NamedTuple):
    entry_folder: EntryFolder
    style: Style
    numbering: Numbering
    model: str  # the name of a recent entry there, whose number or date a new one imitates
    ending: str = ".md"  # what follows the name, such as `.rst` or `/README.md`
    rivals: tuple[str, ...] = ()  # other folders that have entries of this kind
    why: str = ""  # why it was preferred to the rivals, unless the settings or the paths decided


def infer_house_style(
    kind: str,
    governed: Sequence[str],
    settings: Settings,
    entry_folders: Sequence[EntryFolder],
    catalog: Catalog,
    has_store: bool,
    use: FolderUse = _UNKNOWN,
) -> HouseStyle | None:
    """The folder, layout and numbering for a new entry; None if no folder takes this kind."""
    entries_in = {
        entry_folder: [e for e in catalog.entries if entry_folder.holds(e.file)]
        for entry_folder in entry_folders
        if entry_folder.kind == kind and not entry_folder.form
    }
    usable = [
        folder
        for folder, entries in entries_in.items()
        if entries or (not folder.is_guess and (has_store or folder.holds_adrs))
    ]
    if not usable:
        return None
    configured = layout.get_configured_folder(settings, kind)

    def preference(folder: EntryFolder) -> tuple[Any, ...]:
        package, entries = use.package_of(folder), entries_in[folder]
        depth = package.count("/") + bool(package)
        is_meant = folder.path == configured, _rate_nearness(package, governed), -depth
        is_for_decisions = bool(entries) and not layout.is_for_proposals(folder.path)
        return *is_meant, is_for_decisions, use.recency(entries), len(entries), folder.holds_adrs

    entry_folder = max(usable, key=preference)
    own = settings.kinds.get(kind, KindSettings())
    series = find_series(entry.file for entry in entries_in[entry_folder])
    recent = _select_recent(entry_folder, entries_in[entry_folder], series)
    styles = Counter(entry.style for entry in reversed(recent)).most_common(1)
    adr_style: Style = styles[0][0] if styles else "nygard"
    usual: Style = adr_style if entry_folder.holds_adrs else "frontmatter"
    numbering = own.numbering or _infer_numbering(entry_folder, recent, series)
    alike = (e.file for e in reversed(recent) if _read_numbering(e, series) == numbering)
    endings = Counter(_read_ending(entry.file) for entry in reversed(recent)).most_common(1)
    ending = endings[0][0] if endings and entry_folder.holds_adrs else ".md"
    house = HouseStyle(
        entry_folder, own.style or usual, numbering, get_record_stem(next(alike, "")), ending
    )
    if any(preference(entry_folder)[:2]):
        return house
    rivals = tuple(f.path or "." for f in usable if f != entry_folder and entries_in[f])
    runner_up = max((preference(f) for f in usable if f != entry_folder), default=())
    is_latest = runner_up[:4] == preference(entry_folder)[:4]
    why = "was written to last" if is_latest else "is for the whole repository's decisions"
    return house._replace(rivals=rivals, why=why)


def name_new_file(
    house: HouseStyle, slug: str, today: str, taken: Collection[str], ids: Collection[str]
) -> tuple[RepoPath, int | None]:
    """A new entry's path and number. Neither is among the files `taken`, nor its stem in `ids`."""
    folder, number, prefix = house.entry_folder.path, None, ""
    if house.numbering == "sequential":
        own = [file for file in taken if house.entry_folder.holds(file)]
        number = max((number for _, number in find_series(own).values()), default=0) + 1
        prefix = render_number_prefix(number, like=house.model)
    elif house.numbering == "date":
        dated = _DATED.match(house.model)
        prefix = today.replace("-", dated[1] if dated else "-") + "-"
    names = {get_record_stem(file).lower() for file in taken} | {each.lower() for each in ids}
    stems = (f"{prefix}{slug}" + (f"-{n}" if n > 1 else "") for n in count(1))
    stem = next(stem for stem in stems if stem.lower() not in names)
    return RepoPath(paths.join(folder, stem + house.ending)), number


def _select_recent(
    entry_folder: EntryFolder, entries: Sequence[Entry], series: _Series
) -> list[Entry]:
    """The last few entries by number, leaving out drafts and archives, which set no example."""
    current = [e for e in entries if not entry_folder.status_by_place(e.file)] or entries
    # A subfolder may have a series of its own, and a new record is not written there.
    current = [e for e in current if get_record_folder(e.file) == entry_folder.path] or current
    if 2 * len(series) > len(entries):
        current = sorted(current, key=lambda entry: series.get(entry.file, ("", 0))[1])
    return list(current[-10:])


def _read_ending(file: str) -> str:
    return f"/{paths.basename(file)}" if is_named_by_its_folder(file) else get_suffix(file)


def _rate_nearness(package: str, patterns: Sequence[str]) -> int:
    governed = [pattern for pattern in patterns if not is_exclusion(pattern)]
    holds_all = governed and all(paths.is_within(path.lstrip("/"), package) for path in governed)
    return len(package) if package and holds_all else 0


def _infer_numbering(
    entry_folder: EntryFolder, recent: Sequence[Entry], series: _Series
) -> Numbering:
    usual = Counter(_read_numbering(entry, series) for entry in reversed(recent)).most_common(1)
    if entry_folder.holds_adrs:
        return usual[0][0] if usual else "sequential"
    if entry_folder.kind != "decision":
        return "none"
    is_padded = bool(recent) and paths.basename(recent[0].file).startswith("0")
    return "sequential" if usual and usual[0][0] == "sequential" and is_padded else "date"


def _read_numbering(entry: Entry, series: _Series) -> Numbering:
    if _DATED.match(get_record_stem(entry.file)):
        return "date"
    return "sequential" if entry.file in series else "none"
