"""Where a checkout keeps its knowledge: the store's folders, and what is found in place.

Everything here goes by names. `membership` then decides by contents which files are records.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Literal, NamedTuple

from kontext.domain.knowledge.settings import DEFAULT_STORE, Settings
from kontext.domain.records.entry import KINDS, Entry
from kontext.domain.records.format_registry import RECORD_SUFFIXES
from kontext.domain.records.names import (
    PROPOSAL_LABEL,
    PROPOSALS,
    get_record_folder,
    get_record_stem,
    get_source_file,
    is_named_by_its_folder,
    is_numbered,
    is_record_file,
)
from kontext.domain.routing import paths
from kontext.domain.routing.paths import RepoPath

ROOT_SETTINGS = ".kontext.toml"
SETTINGS_FILES = (ROOT_SETTINGS, f"{DEFAULT_STORE}/kontext.toml")
KIND_FOLDERS = {kind: kind if kind == "architecture" else f"{kind}s" for kind in KINDS}
STORE_MARKS = frozenset({"kontext.toml", *KIND_FOLDERS.values()})
ADR_POINTERS = (".adr-dir", ".log4brains.yml", ".log4brains.yaml")

USUAL_ADR_PARENTS = ("", "doc", "docs", "doc/architecture", "docs/architecture", "architecture")
"""These folders are listed on disk, so that an ADR folder counts before git knows of it."""

_ADR_FOLDER = re.compile(
    r"(?:\d+[-_ .])?[._]?(?:m?adrs?(?:[-_](?:log|records))?"
    r"|(?:(?:architectur(?:e|al)|arch|design|tech(?:nical)?)[-_ ]?)?"
    r"decision(?:s|s?[-_ ]?(?:records?|logs?))(?:[-_]adrs?)?"
    r"|(?:architektur-?)?entscheidungen|décisions|decisiones|decis[oõ]es|rozhodnut(?:ia|í|i))",
    re.IGNORECASE,
)
_PROPOSAL_FOLDERS = frozenset(
    {"rfc", "rfcs", "rfd", "seps", "proposals", "design-proposals", "enhancements"}
    | {f"proposals-{stage}" for stage in ("accepted", "done", "implemented", "rejected")}
    | {f"{name}{plural}" for name in PROPOSALS for plural in ("s", "")}
)
_ADR_LABEL = r"(?:[a-z]{1,12}[-_]){0,2}adr(?:[-_][a-z]{1,20}(?=[-_]0))?[-_ ]?\d"
_OTHER_LABEL = r"(?:rfc|arch|dr|decision)[-_]?"
_NUMBERED_FILE = rf"(?i){_ADR_LABEL}|0\d{{1,4}}[-_ ]|{_OTHER_LABEL}0\d"
_LATER_IN_A_SERIES = rf"(?i)\d{{2,5}}[-_ ](?!\d\d-)|{_OTHER_LABEL}\d{{2,5}}(?![^-_. ])(?!-\d\d-)"
_DATED = r"20\d\d-?[01]\d-?[0-3]\d[-_. ]"
SIDECARS = ("metadata.yml", "metadata.yaml", "kep.yaml")
_NO_ENTRIES = frozenset({"readme", "index", "template"})
_NOT_OURS = frozenset({"node_modules", "vendor", "third_party", "fixtures", "testdata"})
_SAMPLES = frozenset(
    {"test", "tests", "__tests__", "__fixtures__", "fixture", "test-data", "test_data", "e2e"}
    | {"test-fixtures", "test_fixtures", "__snapshots__", "example", "examples", "samples"}
)
_ARCHIVES = frozenset({"archive", "archives", "archived", "attic", "versioned_docs"})
_NOTES = frozenset({"review", "reviews", "minutes", "meeting", "meetings", "meeting-notes"})
_NOT_BENEATH = frozenset({"templates", *_NOTES, "fixtures", "testdata", "node_modules"})
_STATUS_OF_FOLDER = {
    **dict.fromkeys((*_ARCHIVES, "deprecated", "obsolete", "retired"), "deprecated"),
    **dict.fromkeys(("draft", "drafts", "proposed"), "proposed"),
    "superseded": "superseded",
    **dict.fromkeys(("rejected", "declined", "withdrawn"), "rejected"),
}

_LOG_NAME = (
    r"(?i)(?:(?:architectur(?:e|al)|design|tech(?:nical)?|project)[-_ ]?)?"
    r"decision(?:s|s?[-_ ]?(?:log|records))"
)
_KIND_OF_NOTES = {
    "docs/solutions": "learning",
    ".serena/memories": "learning",
    "openspec/specs": "architecture",
}
USUAL_OTHER_PLACES = (
    *_KIND_OF_NOTES,
    "DECISIONS.md",
    "docs/DECISIONS.md",
    "memory-bank/decisionLog.md",
)
_OTHER_TOOLS = ("memory-bank", ".serena", "openspec", "solutions")
_TEMPLATES = frozenset({"template", "templates", "skills"})

_DOCUMENTATION = (
    "doc",
    "docs",
    "documentation",
    "architecture",
    "memory-bank",
    ".serena",
    "openspec",
)
_NO_CODE = (*RECORD_SUFFIXES, ".png", ".jpg", ".svg", ".pdf", ".txt", ".puml", ".drawio")


class EntryFolder(NamedTuple):
    """A folder of entries, or a log: one file whose sections are entries."""

    path: RepoPath  # empty for the checkout's root
    kind: str
    holds_adrs: bool = False
    is_guess: bool = False  # found by name, so its contents must bear that out
    is_mixed: bool = False  # only its numbered files are records, and no subfolder is its own
    takes_all: bool = False  # the settings say that its documents are records
    form: Literal["", "log", "notes"] = ""  # these two are others' to write, and are only read

    def holds(self, file: str) -> bool:
        if self.form == "log":
            return get_source_file(file) == self.path
        if self.is_mixed:
            return get_record_folder(file) == self.path
        return not self.path or paths.is_within(file, self.path)

    def takes(self, file: str) -> bool:
        """Whether a file in this folder is worth reading as a record."""
        if self.form == "log":
            return self.holds(file)
        name = paths.basename(file)
        if not name.lower().endswith(RECORD_SUFFIXES) or name.startswith("."):
            return False
        if not self.holds_adrs or self.form:
            stem = paths.strip_extension(name).lower()
            return stem not in _NO_ENTRIES and not name.startswith("_")
        if is_named_by_its_folder(file) and file.rpartition("/")[0] != self.path:
            name = f"{get_record_stem(file)}.md"
        if self.is_mixed and not (self.holds(file) and self.singles_out(name)):
            return False
        return is_record_file(name) and _NOT_BENEATH.isdisjoint(self.subfolders_to(file))

    def singles_out(self, name: str) -> bool:
        """Whether a name in a mixed folder may be a record's."""
        is_wanted = self.takes_all and name.lower().endswith(RECORD_SUFFIXES)
        return is_wanted or is_numbered_record(self.path, name)

    def sources_of(self, file: str) -> list[str]:
        """A record's file, and those beside it that may hold its status."""
        if self.form:
            return [get_source_file(file)]
        if not self.holds_adrs or not is_named_by_its_folder(file):
            return [file]
        return [file, *(paths.join(paths.parent(file), name) for name in SIDECARS)]

    def subfolders_to(self, file: str) -> list[str]:
        return get_record_folder(file)[len(self.path) :].lower().split("/")

    def status_by_place(self, file: str) -> str | None:
        """What a subfolder such as `archive/` or `drafts/` says of the records in it."""
        subfolders = self.subfolders_to(file) if self.holds_adrs else []
        if self.is_mixed:  # `rfcs/rejected` is found as a folder of its own
            subfolders = [paths.basename(self.path).lower().removeprefix("proposals-")]
        return next(filter(None, (_STATUS_OF_FOLDER.get(s.strip("_.")) for s in subfolders)), None)


class FolderUse(NamedTuple):
    """Which of a checkout's folders of records are in use, and which package each is for."""

    ages: Mapping[str, int] = MappingProxyType({})  # how many additions came after each file's
    without_code: Collection[str] = ()  # would-be packages that hold only documents

    def package_of(self, folder: EntryFolder) -> str:
        """`packages/web` for `packages/web/docs/adr`; empty for the checkout's own folders."""
        parts = folder.path.split("/")[:-1] if folder.holds_adrs else []
        end = next((n for n, part in enumerate(parts) if part.lower() in _DOCUMENTATION), None)
        package = "/".join(parts[:end])
        return "" if package in self.without_code else package

    def recency(self, entries: Sequence[Entry]) -> tuple[float, str]:
        """Greater for the folder that was written to last. Within one commit, dates decide."""
        ages = (self.ages[entry.file] for entry in entries if entry.file in self.ages)
        return -min(ages, default=float("inf")), max((e.date or "" for e in entries), default="")


def is_numbered_record(folder: str, name: str) -> bool:
    """Whether a name, in a folder that may hold other documents too, is like a record's."""
    return _suggests_records(folder, name) or re.match(_LATER_IN_A_SERIES, name) is not None


def _suggests_records(folder: str, name: str) -> bool:
    """`12-x` suggests nothing by itself, but it continues a series that began with `01-x`."""
    if re.match(_NUMBERED_FILE, name) or is_in_its_series(folder, name):
        return True
    if folder in ("design", "designs"):  # deeper down, dated designs are mostly working notes
        return re.match(_DATED, name) is not None or _is_a_proposal(name)
    return (is_for_proposals(folder) or _is_a_proposal(name)) and is_numbered(name)


def _is_a_proposal(name: str) -> bool:
    """Match `cep-0007.md` or `hip-0007.md`. The zeros tell them from notes on `pep-484`."""
    return name[3:5] == "-0" and (
        name[:3].lower() in PROPOSALS or name[1:3].lower() in ("ip", "ep")
    )


def is_in_its_series(folder: str, name: str) -> bool:
    """Whether a name is a proposal's: `ZEP0001` anywhere, but `DIP1003` only beneath `DIPs`."""
    if "p" not in name[2:4].lower():  # true of most names, which spares compiling the pattern
        return False
    found = re.match(rf"({PROPOSAL_LABEL})-?(\d{{1,5}})(?![^-_. ])", name.lower())
    if found is None:
        return False
    return re.match(r"0\d\d", found[2]) is not None or f"{found[1]}s" in folder.lower().split("/")


def is_for_proposals(folder: str) -> bool:
    """Whether a folder is named for proposals. A repository of RFCs keeps them in `text`."""
    return folder == "text" or not _PROPOSAL_FOLDERS.isdisjoint(folder.lower().split("/"))


def has_adr_label(file: str) -> bool:
    return re.match(_ADR_LABEL, get_record_stem(file), re.IGNORECASE) is not None


def is_archived(file: str) -> bool:
    return any(name.strip("_.") in _ARCHIVES for name in get_record_folder(file).lower().split("/"))


def explain_foreign_folder(folder: EntryFolder) -> str | None:
    """Why a folder that looks like one of records holds none of this checkout's decisions."""
    names = {name.strip(".").removeprefix("_") for name in folder.path.lower().split("/")}
    if is_foreign(folder.path):
        return "another project's files, or test data"
    if not _SAMPLES.isdisjoint(folder.path.lower().split("/")):
        return "tests or examples"
    if not _ARCHIVES.isdisjoint(names):
        return "an archive"
    if folder.form and not _TEMPLATES.isdisjoint(names):
        return "a template"
    return "reviews or minutes" if folder.is_mixed and not _NOTES.isdisjoint(names) else None


def is_excluded(settings: Settings, path: str) -> bool:
    return any(paths.is_within(path, each[1:]) for each in settings.records if each[0] == "!")


def suggests_adrs(name: str) -> bool:
    """Whether a name in one of `USUAL_ADR_PARENTS` hints at decision records."""
    is_named = name in ADR_POINTERS or name in _PROPOSAL_FOLDERS or is_adr_folder_name(name)
    is_named = is_named or is_log_name(name) or name in _OTHER_TOOLS
    return is_named or bool(re.match(_NUMBERED_FILE, name))


def is_store(root_files: Iterable[str], store_names: Iterable[str]) -> bool:
    """Whether these names, at a checkout's root and in its `.ai/`, make a store."""
    return ROOT_SETTINGS in root_files or not STORE_MARKS.isdisjoint(store_names)


def is_adr_folder_name(name: str) -> bool:
    return _ADR_FOLDER.fullmatch(name) is not None


def is_log_name(name: str, suffixes: tuple[str, ...] = (".md",)) -> bool:
    """Whether a file is named like a log of decisions, such as `decisionLog.md`."""
    lowered = name.lower()
    is_likely = "decision" in lowered and lowered.endswith(suffixes)
    return is_likely and re.fullmatch(_LOG_NAME, paths.strip_extension(name)) is not None


def make_log(file: str, *, is_guess: bool) -> EntryFolder:
    return EntryFolder(RepoPath(file), "decision", True, is_guess, is_mixed=True, form="log")


def _guess_notes(folder: str) -> Iterator[EntryFolder]:
    """The folder of another tool's notes that this one is, or lies in."""
    for place, kind in _KIND_OF_NOTES.items():
        above, found, _ = f"/{folder}/".partition(f"/{place}/")
        if found:
            yield EntryFolder(
                RepoPath(paths.join(above[1:], place)), kind, True, True, form="notes"
            )


def find_usual_adr_folders(names: Mapping[str, Iterable[str]]) -> list[EntryFolder]:
    """The ADR folders among `names`, which lists each of `USUAL_ADR_PARENTS`."""
    return [
        EntryFolder(RepoPath(paths.join(parent, name)), "decision", holds_adrs=True, is_guess=True)
        for parent, inside in names.items()
        for name in filter(is_adr_folder_name, inside)
    ]


def is_foreign(path: str) -> bool:
    """Whether a path lies among other projects' files or test data."""
    return not _NOT_OURS.isdisjoint(path.split("/"))


def guess_adr_folders(tracked: Iterable[str]) -> list[EntryFolder]:
    """The folders whose names, or whose files' names, suggest records; and likewise the logs."""
    logs: list[str] = []
    by_name: set[str] = set()
    by_files: set[str] = set()
    folders: dict[str, bool] = {}
    for file in tracked:
        if file.lower().endswith(RECORD_SUFFIXES):
            folder, _, name = file.rpartition("/")
            if is_log_name(name) and not paths.is_within(file, DEFAULT_STORE):
                logs.append(file)
            if is_named_by_its_folder(file) and not is_adr_folder_name(paths.basename(folder)):
                folder, _, name = folder.rpartition("/")
            folders[folder] = folders.get(folder) or _suggests_records(folder, name)
    for folder, has_named_adr in folders.items():
        if paths.is_within(folder, DEFAULT_STORE):
            continue
        above = reversed(paths.list_parent_folders(f"{folder}/")[:-1])
        if named := next((f for f in above if is_adr_folder_name(paths.basename(f))), None):
            by_name.add(named)
        elif has_named_adr:
            by_files.add(folder)
    notes = {each for folder in folders for each in _guess_notes(folder)}
    return [
        *(
            EntryFolder(RepoPath(folder), "decision", True, True, folder in by_files)
            for folder in sorted(by_name | by_files)
            if not any(each.holds(folder) for each in notes)
        ),
        *sorted(notes),
        *(make_log(file, is_guess=True) for file in logs),
    ]


def list_entry_folders(
    settings: Settings, declared: Iterable[RepoPath], guessed: Iterable[EntryFolder]
) -> list[EntryFolder]:
    """Every folder of entries. One that is named twice keeps its first meaning."""
    pointed_at = [EntryFolder(folder, "decision", holds_adrs=True) for folder in declared]
    added = [_make_added_folder(folder) for folder in settings.records if folder[0] != "!"]
    own_guesses = (folder for folder in guessed if not explain_foreign_folder(folder))
    found = []
    for kind in KINDS:
        found.append(EntryFolder(get_default_folder(settings, kind), kind))
        if (own := settings.kinds.get(kind)) and (folder := get_configured_folder(settings, kind)):
            is_in_store = paths.is_within(folder, settings.store_dir)
            holds_adrs = own.style != "frontmatter" if own.style else not is_in_store
            found.insert(0, EntryFolder(folder, kind, kind == "decision" and holds_adrs))
    unique: dict[str, EntryFolder] = {}
    for entry_folder in (*found, *added, *pointed_at, *own_guesses):
        if entry_folder.holds_adrs and is_excluded(settings, entry_folder.path):
            continue
        covering = (
            other.path
            for other in unique.values()
            if not other.is_mixed and not (entry_folder.form == "log" and other.holds_adrs)
        )
        if not (
            entry_folder.is_guess and any(paths.is_within(entry_folder.path, f) for f in covering)
        ):
            unique.setdefault(entry_folder.path, entry_folder)
    # A log may lie in a folder of records, and must not be read as one of them.
    return sorted(unique.values(), key=lambda folder: folder.form != "log")


def _make_added_folder(setting: str) -> EntryFolder:
    """A folder that `[store] records` names. The root is mixed, as it holds other documents."""
    if setting.lower().endswith(".md"):
        return make_log(setting, is_guess=False)
    path = RepoPath("" if setting == "." else setting)
    return EntryFolder(path, "decision", holds_adrs=True, is_mixed=not path, takes_all=True)


def find_entry_folder(file: str, known: Iterable[EntryFolder]) -> EntryFolder | None:
    """The folder that reads a file as an entry."""
    return next((s for s in known if s.holds(file) and s.takes(file)), None)


def get_default_folder(settings: Settings, kind: str) -> RepoPath:
    return RepoPath(paths.join(settings.store_dir, KIND_FOLDERS[kind]))


def get_configured_folder(settings: Settings, kind: str) -> RepoPath | None:
    """`[store.kinds.<kind>] path` counts from the root, but the usual name means the store's."""
    own = settings.kinds.get(kind)
    if own is None or own.path is None:
        return None
    return get_default_folder(settings, kind) if own.path == KIND_FOLDERS[kind] else own.path


def get_confirmations_file(settings: Settings) -> RepoPath:
    return RepoPath(paths.join(settings.store_dir, "confirmations.log"))


def assess_folder_use(
    folders: Iterable[EntryFolder], commits: Sequence[Sequence[str]], tracked: Sequence[str]
) -> FolderUse:
    """`commits` has the files that each added, the latest first."""
    packages = set(map(FolderUse().package_of, folders)) - {""}
    inside = {package: paths.select_files_within(tracked, package) for package in packages}
    bare = {p for p, files in inside.items() if all(f.lower().endswith(_NO_CODE) for f in files)}
    ages = {file: n for n, files in reversed([*enumerate(commits)]) for file in files}
    return FolderUse(MappingProxyType(ages), frozenset(bare))
