"""What an export must change, and whether that would lose anything.

Only a file with kontext's mark is ever touched. An export is refused if it would drop a person's
edit, or the rule of an entry that was not understood.
"""

import hashlib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from returns.result import Failure, Result, Success

from kontext.domain.export.rules_files import RulesFile, find_entry_files, list_exported_entries
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.file_gate import FileError
from kontext.domain.knowledge.well_known_files import find_export_host
from kontext.domain.records.entry import STATUSES
from kontext.domain.records.findings import Finding
from kontext.domain.records.globs import FileIndex
from kontext.domain.records.markdown_blocks import find_front_matter
from kontext.domain.records.names import get_source_file
from kontext.domain.refusals import Reason, Refusal
from kontext.domain.routing import paths
from kontext.domain.secrets.redaction import redact
from kontext.domain.sharing.inheritance import Inheritance
from kontext.domain.text import decode

_IN_THE_WAY = Reason(
    "file_in_the_way",
    "Nothing was written, because {file} is in the way: {cause}.",
    "Move it, then run: kontext export {host} --write",
)
_UNCOMMITTED_EDIT = Reason(
    "would_lose_text",
    "Nothing was written, because {file} has an uncommitted edit that an export would drop: "
    "{edit}.",
    "Put what should stay into an entry or a rules file of your own, delete this file, then run: "
    "kontext export {host} --write",
)
_RULE_IN_DOUBT = Reason(
    "would_lose_rule",
    "Nothing was written, because {file} would lose the rule of {entry}, which may still hold: "
    "{cause}.",
    "Mend that, or delete the exported file if the rule should go, then run: "
    "kontext export {host} --write",
)
LEFT_OUT = Reason(
    "left_out",
    "Left out, for want of room in the file that is always loaded: {count} with no `paths`.",
    "Give an entry `paths` to have it exported.",
)
_MATCHES_NOTHING = Reason(
    "no_match",
    "The `paths` of {entry} match no tracked file, so no host loads its rule yet: {paths}.",
    "If that is a typo, mend it and export again.",
)
IGNORED = Reason(
    "export_ignored",
    "git ignores {file}, so no cloud agent or reviewer will see it.",
    "Remove the rule that `git check-ignore -v` names.",
)


Action = Literal["create", "update", "remove", "keep"]


_CONFLICT_MARKER = re.compile(r"(?:<{7}|\|{7}|>{7})(?: .*)?|={7}")


class ExportStep(NamedTuple):
    file: str
    action: Action
    before: bytes | None
    after: bytes | None


def plan_export(
    host: str, wanted: Sequence[RulesFile], present: Mapping[str, bytes | FileError]
) -> Result[list[ExportStep], Refusal]:
    """`present` is what the folder holds. Removals come last, so that no rule is ever missing."""
    ours = {
        file: data
        for file, data in present.items()
        if isinstance(data, bytes) and find_export_host(decode(data) or "") == host
    }
    steps = []
    for file, text, _ in sorted(wanted):
        if file in present and file not in ours:
            found = present[file]
            cause = found if isinstance(found, FileError) else "it lacks kontext's mark"
            return Failure(_IN_THE_WAY(file=file, cause=cause, host=host))
        before = ours.pop(file, None)
        is_current = before is not None and _says_the_same(decode(before) or "", text)
        action: Action = "keep" if is_current else "create" if before is None else "update"
        steps.append(ExportStep(file, action, before, text.encode()))
    return Success(steps + [ExportStep(file, "remove", ours[file], None) for file in sorted(ours)])


def list_significant_lines(text: str) -> list[str]:
    """What is left when git or an editor has changed line ends and blank space."""
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def _says_the_same(one: str, other: str) -> bool:
    return _undo_formatting(one) == _undo_formatting(other)


def _undo_formatting(text: str) -> tuple[str, str]:
    """What a formatter such as Prettier leaves alone, of the front matter and of the body."""
    front = find_front_matter(text)
    fields, body = (front.text, front.rest) if front and front.rest is not None else ("", text)
    fields = " ".join(fields.replace("'", '"').split()).replace("[ ", "[")
    # Outside code, it rewrites bullets, emphasis and escapes, and it wraps lines anywhere.
    body = re.sub(r"(?m)^[*+] ", "- ", body)
    body = re.sub(r"(`[^`]*+`)|[\\*_]", lambda found: found[1] or "", body)
    return re.sub(r",? \]", "]", fields), " ".join(body.split())


def compute_fingerprint(data: bytes) -> str:
    """A hash of the text that survives a change of line ends, encoding or blank space."""
    content = "\n".join(list_significant_lines(decode(data) or ""))
    return hashlib.sha256(content.encode(errors="replace")).hexdigest()[:16]


def list_edited_steps(
    steps: Sequence[ExportStep], written: Collection[str], versions: Mapping[str, Sequence[str]]
) -> list[ExportStep]:
    """The steps that would replace a text which exists nowhere else, as far as is known.

    `written` has the fingerprints of what this clone has exported. `versions` has, by file, the
    texts that git holds or that committed entries would give again.
    """
    return [
        step
        for step in steps
        if step.action != "keep" and step.before is not None
        if compute_fingerprint(step.before) not in written
        if not any(
            _says_the_same(decode(step.before) or "", each) for each in versions.get(step.file, ())
        )
    ]


def find_lost_edit(
    host: str, edited: Sequence[ExportStep], versions: Mapping[str, Sequence[str]]
) -> Refusal | None:
    """The refusal for the first of the edited files that holds more than a merge conflict."""
    for file, _, before, after in edited:
        text = decode(before or b"") or ""
        others = [(after or b"").decode(), *versions.get(file, ())]
        known = {line for other in others for line in list_significant_lines(other)}
        own = [line for line in list_significant_lines(text) if line not in known]
        if own and all(map(_CONFLICT_MARKER.fullmatch, own)):
            continue  # Exporting again is the way to resolve a merge conflict.
        # Secrets are sought in the whole text, since a line alone may not look like one.
        shown = (line for line in list_significant_lines(redact(text)[0]) if line not in known)
        edit = ", ".join(f'"{line}"' for line in shown) or "lines that were removed or moved"
        return _UNCOMMITTED_EDIT(file=file, edit=edit, host=host)
    return None


def list_idle_rules(
    steps: Sequence[ExportStep], wanted: Sequence[RulesFile], tracked: Sequence[str]
) -> Iterator[Refusal]:
    """Notes on the new files that govern nothing. A rule may be meant for files still to come."""
    created, files = {step.file for step in steps if step.action == "create"}, FileIndex(tracked)
    for entry in (entry for each in wanted if each.file in created for entry in each.entries):
        if entry.paths and not files.covered_by(entry.paths):
            yield _MATCHES_NOTHING(entry=entry.file, paths=", ".join(entry.paths))


def list_files_to_probe(steps: Sequence[ExportStep], inheritance: Inheritance) -> list[str]:
    """The files of which `find_lost_rule` must be told whether they still exist."""
    dropped = (entry for _, entry in _list_dropped_entries(steps, inheritance))
    return [entry for entry in dropped if _is_in_entry_folder(entry, inheritance)]


def find_lost_rule(
    host: str, steps: Sequence[ExportStep], inheritance: Inheritance, existing: Collection[str]
) -> Refusal | None:
    """The refusal for the first entry that would leave the export without having been retired."""
    for file, entry in _list_dropped_entries(steps, inheritance):
        if cause := _explain_doubt(entry, inheritance, existing):
            return _RULE_IN_DOUBT(file=file, entry=entry, cause=cause, host=host)
    return None


def _list_dropped_entries(
    steps: Sequence[ExportStep], inheritance: Inheritance
) -> list[tuple[str, str]]:
    """Each exported file that would lose an entry, with that entry's own file."""
    staying = {entry.file for entry in list_exported_entries(inheritance)}
    return [
        (step.file, entry)
        for step in steps
        if step.action != "keep" and step.before
        for entry in find_entry_files(decode(step.before) or "")
        if entry not in staying
    ]


def _is_in_entry_folder(file: str, inheritance: Inheritance) -> bool:
    return any(
        paths.is_within(get_source_file(file), folder.path)
        for folder in inheritance.heir.entry_folders
    )


def _explain_doubt(file: str, inheritance: Inheritance, existing: Collection[str]) -> str | None:
    """None if the entry was plainly retired, deleted, or left out by settings that are sound."""
    heir = inheritance.heir
    place = paths.join(heir.view.root, file)
    holders = (root for root in inheritance.graph if paths.is_within(place, root))
    owner = inheritance.graph[max(holders, key=len, default=heir.view.root)].knowledge
    path = paths.strip_folder(owner.view.root, place)
    for finding in owner.catalog.unreadable:
        if paths.is_within(get_source_file(path), finding.file):  # it may name a folder
            return _describe_finding(finding)
    record = owner.catalog.records.get(path)
    if record and record.entry:
        if (status := owner.catalog.status(record.entry)) not in STATUSES:
            return f"its status `{status}` is none of {', '.join(STATUSES)}"
        if status != "accepted":
            return None
    elif owner.view.root == heir.view.root and _is_in_entry_folder(path, inheritance):
        if layout.is_excluded(heir.settings, path) or path not in existing:
            return None
        return next(_list_setup_problems(inheritance), "its file does not read as an entry")
    return next(_list_setup_problems(inheritance), None)


def _list_setup_problems(inheritance: Inheritance) -> Iterator[str]:
    """A bad setting takes its default, and a bad source is passed over. Either hides entries."""
    for node in inheritance.graph.values():
        yield from map(_describe_finding, node.knowledge.settings_findings)
        problems = (edge.problem for edge in node.edges if edge.problem)
        yield from (problem.message.removesuffix(".") for problem in problems)


def _describe_finding(finding: Finding) -> str:
    return f"{finding.file}:{finding.line}: {finding.message}"
