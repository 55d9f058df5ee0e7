"""Which clones make a folder a place to work in: those of a plain folder, or of a meta-repository.

A meta-repository holds little but the list of its clones, and ignores them. An ordinary repository
may have a stray clone too, so one that has source code needs a manifest that lists the clone.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from kontext.domain.routing import paths
from kontext.domain.routing.relations import Relations
from kontext.domain.routing.topology import Checkout

LEVELS = 2

# Those of vcstool, rosinstall, west, Google's repo, wsp, meta, myrepos, mani, gitman and the like.
_MANIFEST = (
    r"(?:[^/]++/)?(?:[^/]*\.(?:repos|rosinstall)(?:\.ya?ml)?|default\.xml|manifest\.xml|\.meta"
    r"|\.mrconfig|\.gitslave|\.?(?:west|wsp|mani|gitman|repos|repositories)\.(?:ya?ml|json|toml))"
    r"|(?:sub)?manifests?/[^/]+\.(?:xml|ya?ml)"
)
# Google's repo keeps these out of the index.
UNTRACKED_MANIFESTS = (".repo/project.list", ".repo/manifest.xml", ".repo/manifests/default.xml")
# Shell scripts and build files are not among these, since every meta-repository has some.
_SOURCE = (
    r"\.(?:py|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|groovy|clj|cs|fs|vb|c|cc|cpp|cxx|h|hpp|m"
    r"|mm|swift|rb|php|pl|pm|lua|r|jl|exs?|erl|hs|ml|dart|zig|nim|sol|f90|tf|sql)\Z"
)
_TOOLING = ("scripts/", "docs/", ".")
_NOT_ENTERED = frozenset({"node_modules", "__pycache__"})


class Holdings(NamedTuple):
    """What a repository's tracked files say about its being a meta-repository."""

    has_source: bool
    manifests: Sequence[str]


def survey_files(tracked: Sequence[str]) -> Holdings:
    is_source = re.compile(_SOURCE, re.IGNORECASE).search
    has_source = any(is_source(file) for file in tracked if not file.startswith(_TOOLING))
    return Holdings(has_source, select_manifests(tracked))


def select_manifests(files: Iterable[str]) -> list[str]:
    near_the_root = (file for file in files if file.count("/") < 2)
    return list(filter(re.compile(_MANIFEST).fullmatch, near_the_root))


def list_manifest_names(text: str) -> set[str]:
    """Every path in a manifest, and the name of every URL's repository.

    Each tool has a format of its own, but all of them spell a clone in one of these two ways.
    """
    stated = re.sub(r"(?m)<!--[\s\S]*?(?:-->|\Z)|(?:^|[ \t])#.*", "", text)
    words = {w.removeprefix("./").strip("/:") for w in re.findall(r"[\w.@+~:/-]++", stated)}
    return words | {re.split("[/:]", word)[-1].removesuffix(".git") for word in words}


def is_listed(path: str, names: Collection[str]) -> bool:
    """A manifest may spell its paths from a subfolder, as in `vcs import src`."""
    return path in names or paths.basename(path) in names


def may_enter(name: str) -> bool:
    """Hidden folders such as `.nvm` hold tools' clones, and not a person's work."""
    return not name.startswith(".") and name not in _NOT_ENTERED


def choose_clones(relations: Relations, found: Mapping[str, str]) -> dict[str, Checkout]:
    """The checkouts that count, by the way to each. `found` maps those ways to real paths.

    A checkout that is there twice keeps the way that has no link in it.
    """
    chosen: dict[str, tuple[str, Checkout]] = {}
    for way, root in sorted(found.items(), key=lambda it: (not it[1].endswith(f"/{it[0]}"), it)):
        checkout = relations.owner(root)
        if checkout is None or checkout.root != root:
            continue
        is_around = paths.is_within(relations.facts.start, root)
        if not is_around and relations.relation(checkout) in ("nested", "sibling"):
            chosen.setdefault(root, (way, checkout))
    return dict(sorted(chosen.values(), key=lambda each: each[0]))
