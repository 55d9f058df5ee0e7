"""What an agent is reminded of when it first edits a file in a turn.

Hosts drop old text without an event: Claude Code on a rewind, Gemini when tool output grows, and
VS Code with its search subagent. So an entry that was told may be gone by the time that it matters.
"""

from collections.abc import Iterable, Mapping, Sequence

from kontext.domain.brief.focus import Source
from kontext.domain.hosts.hook_context import identify_entry
from kontext.domain.hosts.registry import HOSTS
from kontext.domain.knowledge.listing import quote_title
from kontext.domain.knowledge.well_known_files import find_export_host
from kontext.domain.routing.references import escape_references
from kontext.domain.text import fit_line

_MOST_REPEATED = 10
_LONGEST_PATH = 200
_FORMATS = [host.rules for host in HOSTS.values() if host.rules]


def select_first_edits(
    prefix: str, files: Iterable[str], known: Mapping[str, str]
) -> tuple[list[str], dict[str, str]]:
    """The files that the turn has not edited yet, and what to remember of them."""
    first = [file for file in files if prefix + file not in known]
    return first, {prefix + file: "edited" for file in first}


def list_told_entries(source: Source, outermost: str, known: Mapping[str, str]) -> list[str]:
    """A line for each entry whose paths govern the source's files, if it has been told as it is."""
    knowledge = source.knowledge
    return [
        f"- {knowledge.ref(entry)} {quote_title(entry.title)}"
        for entry in source.governing()
        if identify_entry(knowledge, outermost, entry.file) in known.items()
    ]


def format_reminder(lines: Sequence[str]) -> str:
    lines = list(dict.fromkeys(lines))
    if (more := len(lines) - _MOST_REPEATED) > 0:
        lines[_MOST_REPEATED:] = [f"- {more} more: `kontext log --kind all --path FILE`"]
    return "\n".join(["As you were told, these govern what you edit:", *lines]) if lines else ""


def may_be_exported(file: str) -> bool:
    """Its folder is no guide, since a team may keep the rules elsewhere and link to them."""
    return any(file.endswith(format.suffix) for format in _FORMATS)


def is_in_export_folder(file: str) -> bool:
    return any(file.startswith(f"{format.folder}/") for format in _FORMATS)


def describe_export(file: str, text: str) -> str:
    """Empty unless the text is one that `export` wrote."""
    if (host := find_export_host(text)) not in HOSTS:
        return ""
    return (
        f"kontext: {escape_references(fit_line(file, _LONGEST_PATH))} is generated from the team's "
        "entries, so an edit to it will not last. Change the entry that its line names, or capture "
        f"a new one, and then run `kontext export {host} --write`."
    )
