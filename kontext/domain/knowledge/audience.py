"""Which of a source's records concern the repository that inherits them, and which are nearest."""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from pyrsistent import pvector

from kontext.domain.knowledge.catalog import Catalog, Record
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.records.entry import Entry
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.remotes import get_repository_name

_EVERY = r"\*|(?:all|any|every\w*)(?:[ _-](?:repo|service|component|team|project)\w*)?"
_PAGES_AND_PICTURES = (
    r"(?i)\.(?:mdx?|rst|adoc|txt|pdf|png|jpe?g|gif|svg|drawio|puml|mmd|excalidraw)$"
)
_DESCRIPTIONS = r"(?i)\.(?:ya?ml|json|csv|html|dot|dsl)$"
_FILES_FOR_EACH_OF_CODE = 4


def select_paths(names: Iterable[str], tracked: Sequence[str]) -> list[str]:
    """The items of `applies_to` that name files or folders of the record's own checkout.

    A folder that only holds pictures or pages about a repository does not make its name a path.
    Nor do schemas and diagrams' sources, in a checkout that is mostly pages and pictures.
    """
    code = [file for file in tracked if not re.search(_PAGES_AND_PICTURES, file)]
    if len(code) * _FILES_FOR_EACH_OF_CODE <= len(tracked):
        code = [file for file in code if not re.search(_DESCRIPTIONS, file)]
    parts = {part for file in code for part in file.split("/")}
    parts.update(file.rpartition("/")[2] for file in tracked)
    parts.update(file.partition("/")[0] for file in tracked if file.startswith("doc"))
    tops = {file.partition("/")[0] for file in tracked}
    return [n for n in names if n in parts or ("/" in n and n.partition("/")[0] in tops)]


def apply_paths(knowledge: CheckoutKnowledge, found: Collection[str]) -> CheckoutKnowledge:
    """Let each record govern its `applies_to`, if any of that was `found` to be a path."""

    def apply(record: Record) -> Record:
        entry, audience = record.entry, record.audience
        if not (entry and audience and any(name in found for name in audience.applies_to)):
            return record
        governed = entry.paths or pvector(name for name in audience.applies_to if name != "*")
        return record._replace(
            entry=replace(entry, paths=governed), audience=audience._replace(applies_to=())
        )

    if not found:
        return knowledge
    catalog = Catalog(map(apply, knowledge.catalog.records.values()))
    checksum = zlib.crc32("\0".join(found).encode(errors="surrogateescape"))
    return knowledge._replace(catalog=catalog, version=f"{knowledge.version} {checksum}")


def list_repository_names(remotes: Collection[str], dirs: GitDirs) -> list[str]:
    """A hosted remote has the same name on every machine, so a folder's counts only without one."""
    hosted = [remote for remote in remotes if not remote.startswith("/")]
    return hosted or [*remotes, dirs.common_dir.removesuffix("/.git")]


def _normalize_name(name: str) -> str:
    return re.sub(r"[ _]+", "-", get_repository_name(name).lower())


def _names_one_of(listed: str, own: Collection[str]) -> bool:
    """The owner is not compared, so that a record holds in a fork as it does upstream."""
    name = _normalize_name(listed)
    return any(fnmatchcase(each, name) for each in own) if "*" in name else name in own


def find_left_out(catalog: Catalog, names: Iterable[str]) -> set[str]:
    """The files of the records that list repositories, but none that has one of these names.

    Components and teams are taken for repositories only where some record lists this one so.
    """
    own = set(map(_normalize_name, names))
    stated = catalog.audiences
    owners = {name for audience in stated.values() for name in audience.owners}
    counts_owners = not own.isdisjoint(map(_normalize_name, owners))
    lists = {
        file: (*each.applies_to, *each.repositories) or (each.owners if counts_owners else ())
        for file, each in stated.items()
    }
    welcome = {
        name
        for name in {name for listed in lists.values() for name in listed}
        if _names_one_of(name, own) or re.fullmatch(_EVERY, name.lower())
    }
    # Words such as `new tables` say when a record applies, and not where.
    return {
        file
        for file, listed in lists.items()
        if welcome.isdisjoint(listed) and any(" " not in name for name in listed)
    }


def withhold_rules(knowledge: CheckoutKnowledge, names: Iterable[str]) -> CheckoutKnowledge:
    """A checkout's own rule or convention for other repositories does not hold in that checkout.

    Its other records are still told there, since that is where they are worked on.
    """
    catalog = knowledge.catalog
    binding = {e.file for e in catalog.entries if e.has_rules or e.kind == "convention"}
    left_out = binding and binding & find_left_out(catalog, names)
    return knowledge._replace(catalog=catalog.as_seen(None, (), left_out))


def rank_by_nearness(
    catalog: Catalog,
    names: Iterable[str],
    citations: Iterable[Iterable[str]],
    likeness: Mapping[str, float],
) -> list[str]:
    """The files of the records to list for a repository, nearest first.

    First come those that its files cite, each of which has an item in `citations`. Then come those
    that name it, and the rest by their `likeness` to it.
    """
    cited = Counter(file for files in citations for file in files)
    own = set(map(_normalize_name, names))
    own |= {word for name in own for word in re.split(r"[-.]", name)}

    def rank(entry: Entry) -> tuple[int, bool, float]:
        lists = [entry.tags, *(catalog.records[entry.file].audience or ())]
        is_named = any(_normalize_name(name) in own for each in lists for name in each)
        return cited[entry.file], is_named, likeness.get(entry.file, 0)

    told = (entry for entry in catalog.active if catalog.applies(entry) or entry.file in cited)
    return [entry.file for entry in sorted(told, key=rank, reverse=True)]
