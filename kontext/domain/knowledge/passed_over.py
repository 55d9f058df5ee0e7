"""What looks like a decision record and is not read as one, and why."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from kontext.domain.knowledge import layout
from kontext.domain.knowledge.catalog import Record
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.records.format_registry import FORMATS, RECORD_SUFFIXES
from kontext.domain.records.names import (
    get_record_folder,
    get_record_stem,
    get_suffix,
    is_named_by_its_folder,
    is_numbered,
    is_record_file,
)
from kontext.domain.routing import paths
from kontext.domain.text import fit_line

_OTHER_FORMATS = (".txt", ".org", ".html", ".pdf", ".doc", ".docx", ".odt", ".tex", ".textile")
_EXCLUDED = "excluded by `[store] records`"
_GUIDE = "a template, an index or a guide"
_ALIAS = "a symlink to another record"
_UNCLAIMED = "like records, but in no folder of them"
_YIELDS_NOTHING = "named by `[store] records`, but no record is there"
_MOST_NAMED = 3
_SAMPLED_IN_A_FOLDER = 12
_SAMPLED_AT_THE_ROOT = 100  # whose files are named one by one
_SAMPLED_IN_ALL = 400


@dataclass(frozen=True, slots=True)
class PassedOver:
    path: str  # of a file, or of a folder that is passed over whole
    why: str


def find_passed_over(
    knowledge: CheckoutKnowledge, files_in: Mapping[EntryFolder, Iterable[str]]
) -> list[PassedOver]:
    """`files_in` has what lies in each folder of entries."""
    records, settings = knowledge.catalog.records, knowledge.settings
    found = {each[1:]: _EXCLUDED for each in settings.records if each[0] == "!"}
    for guess in knowledge.well_known.adr_folders:
        inside = guess.path if guess.form == "log" else f"{guess.path}/x"
        is_read = any(folder.holds(inside) for folder in knowledge.entry_folders)
        if not is_read and (why := layout.explain_foreign_folder(guess)):
            found.setdefault(guess.path, why)
    # A record with neither an entry nor a finding is a symlink to another record.
    aliases = (file for file, record in records.items() if not (record.entry or record.findings))
    found |= dict.fromkeys(aliases, _ALIAS)
    read = knowledge.catalog.files
    own = {paths.parent(file) for file in records if is_named_by_its_folder(file)}
    for folder, files in files_in.items():
        if folder.form:
            found |= dict(_explain_unread_in_other_forms(knowledge, folder, files))
            continue
        left = [f for f in files if f not in read and not layout.is_excluded(settings, f)]
        if not folder.is_guess or any(map(folder.holds, records)):
            found |= {
                file: _explain_skipped_file(file, folder, own)
                for file in filter(_is_document, left)
            }
        elif _is_named_for_records(folder) and any(map(folder.takes, left)):
            found[folder.path] = "no file there states a status or a decision"
        else:
            named = (f for f in left if _is_document(f) and layout.has_adr_label(f))
            found |= {file: _explain_skipped_file(file, folder, own) for file in named}
    for folder in knowledge.entry_folders:
        is_named = (folder.path or ".") in settings.records
        if is_named and not any(map(folder.holds, records)):
            found[folder.path or "."] = _YIELDS_NOTHING
    return [PassedOver(path, why) for path, why in sorted(found.items())]


def _explain_unread_in_other_forms(
    knowledge: CheckoutKnowledge, folder: EntryFolder, files: Iterable[str]
) -> Iterator[tuple[str, str]]:
    for file in filter(_is_document, files):
        if file in knowledge.catalog.files or layout.is_excluded(knowledge.settings, file):
            continue
        if folder.form == "log":
            yield file, "a log that is an index, is unreadable or has no sections"
        else:
            yield file, "a note that cannot be read" if folder.takes(file) else _GUIDE


def find_unread_places(
    knowledge: CheckoutKnowledge, tracked: Iterable[str], on_disk: Iterable[str]
) -> list[PassedOver]:
    """Logs in other formats, and those of the usual places `on_disk` that git does not track."""
    known = {
        folder.path for folder in (*knowledge.entry_folders, *knowledge.well_known.adr_folders)
    }
    suffixes = tuple({*RECORD_SUFFIXES, *_OTHER_FORMATS} - {".md"})
    logs = (f for f in tracked if layout.is_log_name(paths.basename(f), suffixes))
    found = {f: "a log that is not a `.md` file" for f in logs if not layout.is_foreign(f)}
    found |= {place: "git tracks no document there" for place in on_disk if place not in known}
    return [
        PassedOver(path, why)
        for path, why in sorted(found.items())
        if path not in knowledge.catalog.files and not layout.is_excluded(knowledge.settings, path)
    ]


def sample_unclaimed_documents(
    knowledge: CheckoutKnowledge, tracked: Iterable[str], passed: Iterable[PassedOver]
) -> list[str]:
    """Some of each folder's documents that nothing accounts for, the topmost folders first."""
    known = {*knowledge.catalog.files, *(each.path for each in passed)}
    by_folder: dict[str, list[str]] = {}
    for file in tracked:
        if file.lower().endswith(RECORD_SUFFIXES) and file not in known:
            by_folder.setdefault(get_record_folder(file), []).append(file)
    sample: list[str] = []
    for folder in sorted(by_folder, key=lambda each: (each.count("/"), each)):
        if len(sample) < _SAMPLED_IN_ALL and _may_hold_records(knowledge, folder, known):
            files = [f for f in by_folder[folder] if is_record_file(f"{get_record_stem(f)}.md")]
            sample += files[-(_SAMPLED_IN_A_FOLDER if folder else _SAMPLED_AT_THE_ROOT) :]
    return sample


def _may_hold_records(knowledge: CheckoutKnowledge, folder: str, known: Collection[str]) -> bool:
    """Whether a folder is worth sampling. Hidden ones hold tools' prompts and templates."""
    return not (
        "/." in f"/{folder}"
        or paths.is_within(folder, knowledge.settings.store_dir)
        or any(above in known for above in paths.list_parent_folders(f"{folder}/"))
        or layout.explain_foreign_folder(
            EntryFolder(paths.RepoPath(folder), "decision", is_mixed=True)
        )
    )


def find_likely_records(sample: Iterable[Record]) -> list[PassedOver]:
    """The folders that `[store] records` may be meant to name. At the root, the files."""
    by_folder: dict[str, list[Record]] = {}
    for record in sample:
        by_folder.setdefault(get_record_folder(record.file), []).append(record)
    likely = {folder: read for folder, read in by_folder.items() if _are_like_records(read)}
    at_root = [record.file for record in likely.pop("", ()) if _is_like_a_record(record)]
    found = at_root if len(at_root) > 1 else []  # a lone one is a template, as a rule
    found += [f for f in likely if likely.keys().isdisjoint(paths.list_parent_folders(f))]
    return [PassedOver(path, _UNCLAIMED) for path in sorted(found)]


def _are_like_records(read: Sequence[Record]) -> bool:
    """Any page may have a status. So half must look like records, with a decision or over two."""
    alike = list(filter(_is_like_a_record, read))
    return 2 * len(alike) >= len(read) and (len(alike) > 2 or any(r.has_decision for r in alike))


def _is_like_a_record(record: Record) -> bool:
    """A series such as `spec-0001` counts even if it states nothing. Chapters have fewer zeros."""
    is_in_series = re.match(r"(?i)[a-z]{2,8}-0\d{3}(?!\d)", get_record_stem(record.file))
    return record.looks_like_adr or is_in_series is not None or _is_numbered_with_a_status(record)


def _is_numbered_with_a_status(record: Record) -> bool:
    """Any wording of a status counts, but not in front matter, where a blog's posts have one."""
    entry = record.entry
    is_stated = entry and entry.raw_status and entry.style != "madr"
    return bool(is_stated) and is_numbered(get_record_stem(record.file))


def render_passed_over(passed: Iterable[PassedOver]) -> Iterator[str]:
    """One line for each cause."""
    by_cause: dict[str, list[str]] = {}
    for each in passed:
        by_cause.setdefault(each.why, []).append(each.path)
    for why, found in by_cause.items():
        more = f" and {len(found) - _MOST_NAMED} more" if len(found) > _MOST_NAMED else ""
        yield fit_line(f"Passed over ({why}): {', '.join(found[:_MOST_NAMED])}{more}")
    if by_cause.keys() - {_GUIDE, _EXCLUDED, _ALIAS}:
        yield '  `--json` lists all. `[store] records = ["DIR", "!DIR"]` adds or excludes a folder.'


def _is_named_for_records(folder: EntryFolder) -> bool:
    return not folder.is_mixed or layout.is_for_proposals(folder.path)


def _is_document(file: str) -> bool:
    name = paths.basename(file).lower()
    return name[0] != "." and (name.endswith(RECORD_SUFFIXES) or get_suffix(name) in _OTHER_FORMATS)


def _explain_skipped_file(file: str, folder: EntryFolder, own_folders: set[str]) -> str:
    if not own_folders.isdisjoint(paths.list_parent_folders(file)):
        return "an attachment to a record"
    if not file.lower().endswith(RECORD_SUFFIXES):
        *others, last = (each.name for each in FORMATS if not each.is_template)
        return f"not {', '.join(others)} or {last}"
    if folder.takes(file):
        if get_record_stem(file).strip("0") == "":
            return _GUIDE
        is_note = layout.has_adr_label(file)
        return "a note on a record" if is_note else "it states no status and no decision"
    if not folder._replace(is_mixed=False, path=paths.RepoPath(paths.parent(file))).takes(file):
        return _GUIDE
    return "not numbered as its neighbours are" if folder.is_mixed else "among templates or notes"
