"""The rules in a file for agents or contributors that name a path, and so could be scoped to it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from kontext.domain.knowledge.layout import is_foreign
from kontext.domain.knowledge.well_known_files import RULES_FILES, find_export_host
from kontext.domain.learning.history import is_changelog
from kontext.domain.learning.leads import MOST_PATHS, FoundLead, make_lead_id, shorten_quote
from kontext.domain.links.written_paths import (
    FileTree,
    find_written_paths,
    is_in_tree,
    resolve_written_path,
)
from kontext.domain.records.markdown_blocks import blank_code_and_comments, find_headings
from kontext.domain.routing import paths
from kontext.domain.secrets.redaction import redact

_FOR_AGENTS = frozenset(map(paths.basename, RULES_FILES))
_FOR_PEOPLE = re.compile(r"(?i)contributing(?:\.(?:md|markdown|rst|txt|adoc))?")
_ITEM = re.compile(r" *+(?:[-*+]|\d++[.)]|#\.) |\|")
_FIRM = re.compile(
    r"(?i)\b(?:never|always|must|do not|don['’]t|avoid|forbidden|not allowed|by hand|may not)\b"
)
_MILD = re.compile(
    r"(?i)\b(?:should|shall|only|prefer|make sure|ensure|needs? to|ha(?:s|ve) to|required?"
    r"|remember to|instead of|rather than|go(?:es)? (?:in|through)|belongs? in)\b"
    r"|(?:^\W*+|[.:;,] )(?:use|keep|put|run|add|update|regenerate|place|write)\b"
)
_UPKEEP = re.compile(
    r"(?i)\b(?:updated?|regenerated?|refresh(?:ed)?|bump(?:ed)?|sync(?:ed)?|up.to.date|rebuil[dt])\b"
)
# The clause runs to the end of its sentence, to a comma that ends no path, or to the duty.
_TRIGGER = re.compile(
    r"(?is)\b(?:when(?:ever)?|if|after|(?:each|every|any) time)\b"
    r"(?:(?![.;:](?:\s|$)|,\s(?!`|or |and )"
    r"|\s(?:then|also|always|update|regenerate)\s(?<!you update )).)*+"
)
_POINTER = re.compile(r"(?i)\b(?:see|read|refer to|described in|documented in)\b")


def select_documents(files: Iterable[str]) -> list[str]:
    def is_one(name: str) -> bool:
        return name in _FOR_AGENTS or (name[:1] in "Cc" and bool(_FOR_PEOPLE.fullmatch(name)))

    return [file for file in files if is_one(paths.basename(file)) and not is_foreign(file)]


def find_rule_leads(file: str, text: str, tree: FileTree) -> Iterator[FoundLead]:
    if find_export_host(text):
        return  # those rules are entries already
    lines = redact(text, keep_lines=True)[0].split("\n")
    for heading, first, end in find_blocks(blank_code_and_comments(lines)):
        quote = shorten_quote("\n".join(lines[first:end]).strip())
        is_firm = _FIRM.search(quote) is not None
        if (is_firm or _MILD.search(quote)) and (named := _find_scope(file, quote, tree)):
            if quote.endswith(":"):  # it needs the list or the example below it
                below = takewhile(str.strip, lines[end + 1 :])
                quote = shorten_quote("\n".join([*lines[first : end + 1], *below]).strip())
            yield FoundLead(
                make_lead_id("documents", " ".join(quote.split())),
                (4.5 if is_firm else 2.5) * (1 if paths.basename(file) in _FOR_AGENTS else 0.7),
                f"A rule in {file} that names a path, and so could be told only there.",
                quote,
                named[:MOST_PATHS],
                heading,
                passage=(file, first + 1, first + 1 + quote.count("\n")),
            )


def find_blocks(prose: Sequence[str]) -> Iterator[tuple[str, int, int]]:
    """Each paragraph, item of a list and row of a table, under its heading."""
    headings = find_headings(prose)
    titles = {line: each.text for each in headings for line in range(each.line, each.end)}
    heading, first = "", None
    for number, line in enumerate([*prose, ""]):
        is_break = not line.strip() or number in titles
        if first is not None and (is_break or _ITEM.match(line)):
            yield heading, first, number
            first = None
        heading = titles.get(number, heading)
        if first is None and not is_break:
            first = number


def _find_scope(file: str, quote: str, tree: FileTree) -> list[str]:
    """`Update X when Y changes` must be told at Y. Whoever is at X is keeping it already."""
    triggers = " ".join(_TRIGGER.findall(quote))
    duty = _UPKEEP.search(_TRIGGER.sub(" ", quote))
    return _find_named_places(file, triggers if triggers and duty else quote, tree)


def _find_named_places(file: str, quote: str, tree: FileTree) -> list[str]:
    """Files, and folders as globs. A package's own file may name them from its folder."""
    folder = file.rpartition("/")[0]
    quote = re.sub(
        r"\[[^\]\n]*+\]\([^)\n]*\.md[^)\n]*+\)", " ", quote
    )  # These only point to more reading.
    words = [
        *find_written_paths(quote),
        *re.findall(r"`([\w-]++)`+ (?:folder|directory|package)", quote),
    ]
    places = filter(None, (_resolve_place(word, folder, tree) for word in words))
    is_pointing = _POINTER.search(quote) is not None
    return [
        f"{place}**" if place.endswith("/") else place
        for place in dict.fromkeys(places)
        if not is_changelog(place) and not select_documents([place])
        if not (is_pointing and place.endswith((".md", ".rst")))
    ]


def _resolve_place(word: str, folder: str, tree: FileTree) -> str | None:
    bare = word.rstrip("/")
    spelt = (f"{paths.join(start, bare)}{end}" for start in (folder, "") for end in ("", "/"))
    return next(
        (place for place in spelt if is_in_tree(place, tree)), None
    ) or resolve_written_path(word, tree)
