"""The evidence that ties entries to files."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from kontext.adapters import clock
from kontext.adapters.checkout_reader import CheckoutReader
from kontext.adapters.links.index import LinkIndex
from kontext.app.call import Call
from kontext.app.knowledge.served_files import why_not_served
from kontext.app.notes import Notes
from kontext.domain.knowledge.file_gate import why_off_limits
from kontext.domain.knowledge.globs import Focus
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.citations import citation_clues, citation_table, citations
from kontext.domain.links.documents import Naming
from kontext.domain.links.evidence import Clues, Evidence
from kontext.domain.links.file_kinds import is_own_code
from kontext.domain.links.folders import folder_evidence, keys_above
from kontext.domain.links.history import history_clues
from kontext.domain.links.mentions import mention_clues, mention_keys
from kontext.domain.links.neighbours import neighbour_clues
from kontext.domain.links.ranking import Link, merged, rank
from kontext.domain.links.renames import left_behind, moving_clues
from kontext.domain.links.source import source_text
from kontext.domain.links.words import file_terms, word_clues
from kontext.domain.routing import paths
from kontext.domain.routing.path_arguments import split_glob

T = TypeVar("T")
_MOST_INFERRED_FOR = 20  # paths in one call; of the others, only citations are read
_UNKEPT_SECONDS = 2.0
_MOST_READ = 200  # files in one call, or in one folder


def with_index(call: Call, knowledge: CheckoutKnowledge, read: Callable[[LinkIndex], T]) -> T:
    """Bring the index up to date as far as the call has time, and read from it."""
    reader = call.reader(knowledge.view)

    def work(index: LinkIndex) -> T:
        if not index.is_current:
            from kontext.adapters.links.building import build

            build(index, _time_limit(call, reader), call.session.progress)
        return read(index)

    return reader.repository.cache.use(lambda db: work(LinkIndex(db, reader, knowledge)))


def _time_limit(call: Call, reader: CheckoutReader) -> Callable[[float], bool]:
    """Says whether a step of so many seconds may begin."""
    limit = call.session.indexing_seconds
    if reader.repository.cache.is_in_memory:  # the next process would have to do it all again
        limit = min(limit or _UNKEPT_SECONDS, _UNKEPT_SECONDS)
    return lambda seconds: limit is None or clock.ticks() + seconds <= call.began + limit


def prepare_links(call: Call, knowledge: CheckoutKnowledge) -> None:
    """Build the index ahead of the calls that will have no time to."""
    if knowledge.catalog.entries:
        Notes().attempt(lambda: with_index(call, knowledge, lambda _: None), None)


def links_for(call: Call, knowledge: CheckoutKnowledge, foci: Sequence[Focus]) -> list[Link]:
    """Every link worth saying, cited first. What git cannot tell only makes them fewer."""
    if not knowledge.catalog.entries or not (foci := _linkable(foci)):
        return []

    def read(index: LinkIndex) -> list[Link]:
        by_focus = {}
        for n, focus in enumerate(foci):
            if focus.is_folder or focus.is_glob:
                evidence = _of_folder(index, focus)
            elif _is_served(call, knowledge, focus.path):
                evidence = _of_file(index, focus.path, infers=n < _MOST_INFERRED_FOR)
            else:
                continue
            by_focus[focus.path] = rank(evidence, knowledge.catalog)
        named = {focus.path for focus in foci}
        return [link for link in merged(by_focus) if link.entry not in named]

    return Notes().attempt(lambda: with_index(call, knowledge, read), [])


def citations_of(
    call: Call, heir: CheckoutKnowledge, source: CheckoutKnowledge, foci: Sequence[Focus]
) -> dict[str, Clues]:
    """By focus, the inherited entries that the heir's files cite. No index is kept of these."""
    reader, root = call.reader(heir.view), source.view.root
    ways = (paths.relative_path(heir.view.root, root), paths.name_of(root))
    table, own = citation_table(source.catalog, ways), citation_table(heir.catalog)

    def cited_in(file: str) -> dict[str, int]:
        return citations(source_text(reader.tree.read(file).value_or(b"")), table, file, own)

    def clues(focus: Focus) -> Clues:
        if not (focus.is_folder or focus.is_glob):
            return citation_clues(
                cited_in(focus.path) if _is_served(call, heir, focus.path) else {}
            )
        folder, files = _files_in(reader, focus)
        read = filter(is_own_code, files) if len(files) <= _MOST_READ else ()
        return folder_evidence(folder, {file: cited_in(file) for file in read}, {}, ()).cited

    return Notes().attempt(lambda: {focus.path: clues(focus) for focus in _linkable(foci)}, {})


def _linkable(foci: Sequence[Focus]) -> list[Focus]:
    """Neither a whole checkout, nor a glob that ranges over it, nor what the gate withholds."""
    places = ((split_glob(f.path)[0] if f.is_glob else f.path, f) for f in foci)
    unique = {focus.path: focus for place, focus in places if not why_off_limits(place)}
    return list(unique.values())[:_MOST_READ]


def _is_served(call: Call, knowledge: CheckoutKnowledge, file: str) -> bool:
    """A file that is yet to be written has nothing to withhold."""
    exists = call.reader(knowledge.view).tree.stamp(file)
    return not (exists and why_not_served(call, knowledge, file).value)


def _text_of(index: LinkIndex, file: str) -> str:
    """Empty for a file that is missing, binary or too large."""
    return source_text(index.reader.tree.read(file).value_or(b""))


def _of_file(index: LinkIndex, path: str, *, infers: bool) -> Evidence:
    text = _text_of(index, path)
    cited = citation_clues(citations(text, index.citable, path))
    if not infers:
        return Evidence(cited)
    former = index.former_paths(path)
    keys, commits = mention_keys(path, text, former), index.history([path, *former])
    citers = {file: citer for file, citer in index.citers.items() if file not in former}
    # Whoever has changed an entry since the file left its paths may have meant it so.
    left = left_behind(index.knowledge.catalog, path, former) if former else []
    left = [(entry, old) for entry, old in left if index.commits.was_renamed_since(old, entry.file)]
    terms = file_terms(path, text) if (worded := index.worded_entries) else {}
    return Evidence(
        cited,
        {**mention_clues(keys, index.mentions(keys)), **moving_clues(left)},
        history_clues(commits),
        neighbour_clues(path, citers, commits, index.folder_size(paths.folder_above(path))),
        word_clues(terms, index.terms(terms), worded),
    )


def _files_in(reader: CheckoutReader, focus: Focus) -> tuple[str, Sequence[str]]:
    """A glob counts as the folder before its first wildcard, with the files that it matches."""
    if focus.is_glob:
        return split_glob(focus.path)[0], focus.contents
    return focus.path, paths.files_within(reader.tracked(), focus.path)


def _of_folder(index: LinkIndex, focus: Focus) -> Evidence:
    folder, files = _files_in(index.reader, focus)
    if len(files) <= _MOST_READ:
        texts = {f: _text_of(index, f) for f in files if is_own_code(f)}
        cited_by = {file: [*citations(text, index.citable, file)] for file, text in texts.items()}
    else:
        cited_by = {file: [*index.citers[file].entries] for file in files if file in index.citers}
    mentions = index.mentions(keys_above(folder), f"{folder}/")
    return folder_evidence(folder, cited_by, mentions, index.history([f"{folder}/"]))


def sections_naming(
    call: Call, knowledge: CheckoutKnowledge, foci: Sequence[Focus]
) -> list[Naming]:
    """The sections of documents that are about the files and folders in focus, best first."""
    from kontext.adapters.links.documents import documents_of, namings_of
    from kontext.domain.links.documents import best_sections

    reader = call.reader(knowledge.view)
    asked = [focus for focus in _linkable(foci) if not focus.is_glob][:_MOST_INFERRED_FOR]
    places = [
        f"{focus.path}/" if focus.is_folder else focus.path
        for focus in asked
        if focus.is_folder or _is_served(call, knowledge, focus.path)
    ]

    def gather() -> list[Naming]:
        if not places or not (documents := documents_of(reader, knowledge)):
            return []
        namings = reader.repository.cache.use(
            lambda db: namings_of(
                LinkIndex(db, reader, knowledge),
                places,
                documents,
                _time_limit(call, reader),
                call.session.progress,
            )
        )
        return best_sections(namings, reader.tracked()) if any(namings.values()) else []

    return Notes().attempt(gather, [])
