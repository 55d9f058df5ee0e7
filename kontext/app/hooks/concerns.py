"""The lines for the entries that bear on some files, and that the session has not been told."""

from collections.abc import Mapping, Sequence
from functools import partial

from kontext.adapters.cache.stemmer import stem_words
from kontext.app.brief.sources import gather_sources
from kontext.app.call import Call
from kontext.app.knowledge.freshness import read_freshness
from kontext.app.links.clauses import find_clauses
from kontext.app.links.gathering import find_links, list_named_documents
from kontext.app.notes import attempt_quietly
from kontext.domain.brief.focus import Source
from kontext.domain.hosts import hook_context
from kontext.domain.hosts.hook_context import Bearing, Concern, HookLine
from kontext.domain.links.source_files import decode_source, is_test
from kontext.domain.records.entry import Entry
from kontext.domain.routing import paths
from kontext.domain.routing.router import Location

_MOST_READ = 5  # of the files, for their subject


def list_untold_lines(
    call: Call, outermost: str, owned: Sequence[Location], known: Mapping[str, str]
) -> list[HookLine]:
    """All sources share the files' room, so their entries are gathered before any is worded."""
    sources = gather_sources(call, owned).value_or([])
    found = [(source, _list_concerns(call, source)) for source in sources]
    documents = _list_untold_documents(call, outermost, sources, known)
    if not any(hook_context.select_untold(s.knowledge, outermost, its, known) for s, its in found):
        return documents
    found = [(source, _select_settled(call, source, concerns)) for source, concerns in found]
    score_subjects = partial(_score_subjects, call, sources)
    lines: dict[str, HookLine] = {}
    for source, concerns in hook_context.shorten_concerns(found, len(owned), score_subjects):
        if new := hook_context.select_untold(source.knowledge, outermost, concerns, known):
            freshness = read_freshness(call, source.knowledge, [each.entry for each in new])
            for line in hook_context.format_lines(freshness, outermost, new):
                lines.setdefault(line.key, line)
    return [*lines.values(), *documents]


def _list_untold_documents(
    call: Call, outermost: str, sources: Sequence[Source], known: Mapping[str, str]
) -> list[HookLine]:
    """A plugin runs in every repository, and says nothing in one that has no knowledge."""
    lines = {}
    for source in sources:
        view, knowledge = source.view, source.knowledge
        if not view.checkout or source.is_added or not knowledge.catalog.entries:
            continue
        # A test mostly names the documents that it checks.
        code = [focus for focus in source.own if not is_test(focus.path)]
        for each in attempt_quietly(partial(list_named_documents, call, knowledge, code), []):
            place = f"{each.document}#{each.anchor}".removesuffix("#")
            key = f"{paths.join(paths.relative_path(outermost, view.root), place)}/named"
            line = f"- {view.file_ref(place)}"
            lines[key] = HookLine(key, "named", line, Bearing.DOCUMENTS, has_text=False)
    return [line for key, line in lines.items() if key not in known]


def _list_concerns(call: Call, source: Source) -> list[Concern]:
    concerns = hook_context.list_concerns(source, find_links(call, source))
    clauses = find_clauses(call, source, [concern.entry for concern in concerns])
    return [each._replace(clause=clauses.get(each.entry.file, "")) for each in concerns]


def _select_settled(call: Call, source: Source, concerns: list[Concern]) -> list[Concern]:
    """An entry that will not be told must take no room from the others."""
    if not concerns:
        return []
    freshness = read_freshness(call, source.knowledge, ())
    return [concern for concern in concerns if freshness.is_settled(concern.entry)]


def _score_subjects(
    call: Call, sources: Sequence[Source], entries: Sequence[Entry]
) -> dict[int, float]:
    from kontext.domain.links.shared_subjects import score_shared_subjects

    files = [(s.view, focus.path) for s in sources if not s.is_added for focus in s.own]
    texts = {
        path: decode_source(call.reader(view).tree.read(path).value_or(b""))
        for view, path in reversed(files[:_MOST_READ])
    }
    return attempt_quietly(partial(score_shared_subjects, entries, texts, stem_words), {})
