"""Which of a checkout's paths are linked, and to whose entries."""

from collections.abc import Iterable, Mapping, Sequence

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.file_gate import check_off_limits
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.citations import LinkableEntries, get_citation_table
from kontext.domain.links.ranking import Link, pass_citation, rank_paths
from kontext.domain.links.scores import Score, SignalScores
from kontext.domain.links.signals.citations import CITED
from kontext.domain.links.signals.protocol import CitingFile
from kontext.domain.links.source_names import SourceNames
from kontext.domain.records.globs import Focus
from kontext.domain.routing import paths
from kontext.domain.routing.path_arguments import split_glob
from kontext.domain.sharing.inheritance import Inheritance

MOST_READ = 200  # This many files are read in one call, or in one folder.
MOST_INFERRED_FOR = 20  # For a call's further files, only citations are read.


def choose_linkable_foci(foci: Iterable[Focus]) -> list[Focus]:
    """Leaves out a whole checkout, a glob that ranges over it, and what the file gate withholds."""
    unique = {focus.path: focus for focus in foci if not check_off_limits(find_place(focus))}
    return list(unique.values())[:MOST_READ]


def find_place(focus: Focus) -> str:
    """A glob counts as the folder before its first wildcard."""
    return split_glob(focus.path)[0] if focus.is_glob else focus.path


def make_linkable(
    owner: CheckoutKnowledge, files_in: CheckoutKnowledge, remotes: Iterable[str] = ()
) -> LinkableEntries:
    """The entries of `owner`, which has these remotes, as a checkout's files would name them."""
    own, root = get_citation_table(files_in.catalog), owner.view.root
    if owner is files_in:
        return LinkableEntries(owner.catalog, own)
    ways = (paths.relative_path(files_in.view.root, root), paths.basename(root))
    names = SourceNames(ways, tuple(sorted(remotes)))
    return LinkableEntries(owner.catalog, get_citation_table(owner.catalog, names), own)


def list_sources_to_score(inheritance: Inheritance, root: str) -> Sequence[CheckoutKnowledge]:
    """The inherited sources that bear on the links of `root`: itself, and those it overrides."""
    roots = {root, *(old.root for old, new in inheritance.overrides if new.root == root)}
    return [source for source in inheritance.sources if source.view.root in roots]


def drop_left_out(
    by_kind: SignalScores, catalog: Catalog, citers: Mapping[str, CitingFile]
) -> SignalScores:
    """A record for other repositories is linked only if this file, or another one, cites it."""
    if not catalog.left_out:
        return by_kind
    cited = (by_kind.get(CITED, ()), *(citer.entries for citer in citers.values()))
    unwanted = catalog.left_out.difference(*cited)
    return {
        kind: {file: score for file, score in scores.items() if file not in unwanted}
        for kind, scores in by_kind.items()
    }


def rank_inherited(
    inheritance: Inheritance,
    knowledge: CheckoutKnowledge,
    scored: Iterable[tuple[CheckoutKnowledge, Mapping[str, SignalScores]]],
) -> list[Link]:
    """The links to the entries of `knowledge`, from the scores by path of each source to score.

    A citation of an overridden entry passes to the entry that overrides it.
    """
    root = knowledge.view.root
    found: dict[str, dict[str, dict[str, Score]]] = {}
    for source, by_path in scored:
        sides = source.view.root, root
        overrides = [
            each for each in inheritance.overrides if (each.old.root, each.new.root) == sides
        ]
        for path, by_kind in by_path.items():
            own = found.setdefault(path, {CITED: {}})
            for kind, scores in by_kind.items() if source.view.root == root else ():
                own.setdefault(kind, {}).update(scores)
            for old, new in overrides:
                if citation := by_kind.get(CITED, {}).get(old.entry.file):
                    name = inheritance.name_of(source, old.entry)
                    own[CITED][new.entry.file] = pass_citation(citation, name)
    return rank_paths(found, knowledge.catalog)
