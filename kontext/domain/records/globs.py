"""The git-style patterns in an entry's `paths`: their limits, and the files that they cover.

`Glob` matches one pattern. `FileIndex` matches many patterns against many files.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from posixpath import commonprefix
from typing import NamedTuple

from kontext.domain.limits import DOCUMENT_BYTES, GLOB_EXPANSIONS, PATH_BYTES
from kontext.domain.routing.path_arguments import has_wildcard, split_glob
from kontext.domain.routing.paths import is_within, join, select_files_within, strip_folder

_NOT_LITERAL = re.compile(r"\[.*\]|[*?/\\]")
_EXCEPT = "\0"  # no pattern holds one

Specificity = tuple[int, int]

_EXPANSIONS_IN_ALL = 5 * GLOB_EXPANSIONS
# With this few commas and braces and no range, a glob cannot reach the limit.
_SAFE_BRACES = GLOB_EXPANSIONS.bit_length() - 1
_MOST_BRACES = 100
_MOST_EXCLUSIONS = 100  # each is tried for each other pattern

_GRAM = 3
_SCANS_PER_INDEX = 50  # building the index costs about this many passes over the files


class Focus(NamedTuple):
    """A path that a question is about, as the checkout that answers spells it."""

    path: str
    is_folder: bool = False
    is_glob: bool = False
    contents: Sequence[str] = ()  # the tracked files that it stands for, sorted, where they matter

    def seen_from(self, outer: str) -> Focus:
        """The same focus, as spelt by the checkout in which this one lies at `outer`."""
        contents = [join(outer, file) for file in self.contents]
        return Focus(join(outer, self.path), self.is_folder, self.is_glob, contents)

    def seen_in(self, inner: str) -> Focus:
        """The same focus, as spelt from a folder that holds it."""
        contents = [strip_folder(inner, file) for file in select_files_within(self.contents, inner)]
        return Focus(strip_folder(inner, self.path), self.is_folder, self.is_glob, contents)

    def with_contents(self, tracked: Sequence[str]) -> Focus:
        """A glob with the files that it matches; a folder with its own, for the sake of `*.sql`."""
        if self.is_glob:
            return self._replace(contents=sorted(compile_glob(f"/{self.path}").select(tracked)))
        return (
            self._replace(contents=select_files_within(tracked, self.path))
            if self.is_folder
            else self
        )


class _Alternative(NamedTuple):
    """One alternative of a pattern, anchored at the root."""

    fixed: str
    wild: str
    needle: str  # text that every match contains, to pass over most paths cheaply
    only_inside: bool  # it ended in `/**`, so it names folders

    def covers(self, path: str, is_folder: bool = False) -> bool:
        if self.fixed and not is_within(path, self.fixed):
            return False
        if self.wild in ("", "**"):
            return True
        rest = path[len(self.fixed) :].lstrip("/")
        if self.only_inside and not is_folder:
            rest = rest.rpartition("/")[0]
        if self.needle not in rest or not rest:
            return False
        # The two commonest forms spare a hook the import of the matcher.
        if self.wild == f"**/{self.needle}":
            return self.needle in rest.split("/")
        if self.wild == f"**/*{self.needle}":
            return f"{self.needle}/" in f"{rest}/"
        return _compile_matcher(self.wild, f"{self.wild}/**")(rest)

    def reaches_into(self, folder: str) -> bool:
        if not self.fixed and self.wild.startswith("**/"):
            return False  # it reaches into every folder; only the files there can tell
        if self.fixed and not is_within(folder, self.fixed):
            return False
        rest = folder[len(self.fixed) :].lstrip("/")
        parts = self.wild.split("/")
        depth = parts.index("**") + 1 if "**" in parts else len(parts)
        return _compile_matcher("/".join(parts[: min(depth, rest.count("/") + 1)]))(f"{rest}/")


class Glob:
    """A pattern, read once. It may carry exclusions, from `attach_exclusions`."""

    def __init__(self, text: str) -> None:
        self.text = text
        pattern, *excluded = text.split(_EXCEPT)
        self._excluded = list(map(compile_glob, excluded))
        self._literal = pattern.removeprefix("./").removesuffix("/**").strip("/")
        spellings = _expand_braces(pattern)
        if "[" in pattern:  # `app/[id]/*.tsx` also means a folder that is really called that
            spellings += [re.sub(r"[][]", r"[\g<0>]", spelling) for spelling in spellings]
        self._alternatives = [_parse_alternative(spelling) for spelling in spellings if spelling]
        self._roots = {self._literal, *(shape.fixed for shape in self._alternatives)}
        self._stem = commonprefix(list(self._roots))
        self.floats = any(not s.fixed and s.wild.startswith("**/") for s in self._alternatives)

    def covers(self, path: str, is_folder: bool = False) -> bool:
        """Whether the pattern matches a path or a folder above it."""
        if self._excluded and self._excludes(path, is_folder):
            return False
        if is_within(path, self._literal):
            return True
        return any(shape.covers(path, is_folder) for shape in self._alternatives)

    def select(self, sorted_files: Sequence[str]) -> set[str]:
        """The files that the pattern covers."""
        found = set(select_files_within(sorted_files, self._literal))
        for shape in self._alternatives:
            near = select_files_within(sorted_files, shape.fixed or ".")
            found.update(filter(shape.covers, [file for file in near if shape.needle in file]))
        return {file for file in found if not self._excludes(file)} if self._excluded else found

    def _excludes(self, path: str, is_folder: bool = False) -> bool:
        return any(other.covers(path, is_folder) for other in self._excluded)

    def clues(self) -> list[tuple[str, list[str]]]:
        """Each covered file is within one of these paths, and holds all the texts beside it."""
        clues: list[tuple[str, list[str]]] = [(self._literal, [])]
        for shape in self._alternatives:
            texts = sorted(filter(None, _NOT_LITERAL.split(shape.wild)), key=len, reverse=True)
            clues.append((shape.fixed or ".", texts))
        return clues

    def overlaps(self, focus: Focus) -> bool:
        """Whether the pattern governs the focus, or something beneath it."""
        path = focus.path
        if path == ".":
            return True
        # Most patterns are about another part of the tree, and their first characters show it.
        if not (focus.is_glob or path.startswith(self._stem) or self._stem.startswith(path)):
            return False
        if self._excluded and self._excludes(path, focus.is_folder):
            return False
        if self.covers(path, focus.is_folder):
            return True
        if any(is_within(root, path) for root in self._roots):
            return True
        if not focus.is_folder:
            return focus.is_glob and bool(self.select(focus.contents))
        if any(shape.wild and shape.reaches_into(path) for shape in self._alternatives):
            return True
        return self.floats and bool(self.select(focus.contents))

    def spellings(self) -> list[str]:
        """Each alternative as a pattern from the root, without braces."""
        spelt = [
            "/".join(filter(None, [shape.fixed, shape.wild, "**" * shape.only_inside]))
            for shape in self._alternatives
        ]
        # Braces that are part of a folder's name, as in a template's `{{name}}/`, stay as well.
        is_named_so = not spelt or ("{" in self._literal and "," not in self._literal)
        return [*spelt, self._literal] if is_named_so else spelt

    def specificity(self) -> Specificity:
        """More literal components, then more literal characters, is more specific."""
        spelt = [join(shape.fixed, shape.wild) for shape in self._alternatives] or [self._literal]
        return min(
            (
                sum(not has_wildcard(part) for part in text.split("/")),
                len(_NOT_LITERAL.sub("", text)),
            )
            for text in spelt
        )


class FileIndex:
    """Matches many patterns against many files, without trying each pattern on each file."""

    def __init__(self, files: Iterable[str]) -> None:
        self._files = sorted(files)
        self._scanned = 0
        self._selected: dict[str, frozenset[str]] = {}
        self._matched: dict[str, bool] = {}

    def select(self, pattern: str) -> frozenset[str]:
        """The files that the pattern covers."""
        if pattern not in self._selected:
            self._selected[pattern] = frozenset(self._find_matches(pattern))
        return self._selected[pattern]

    def covered_by(self, patterns: Iterable[str]) -> set[str]:
        """The files that an entry with these `paths` governs."""
        return set[str]().union(*map(self.select, attach_exclusions(patterns)))

    def has_match(self, pattern: str) -> bool:
        if pattern not in self._matched:
            self._matched[pattern] = any(self._find_matches(pattern))
        return self._matched[pattern]

    def _find_matches(self, pattern: str) -> Iterator[str]:
        compiled, tried = compile_glob(pattern), set[str]()
        for folder, texts in compiled.clues():
            files = self._list_candidates(folder, texts)
            for text in texts:
                files = [file for file in files if text in file]
            # `covers` tries every alternative of the pattern, so each file is tried only once.
            yield from filter(compiled.covers, [file for file in files if file not in tried])
            tried.update(files)

    def _list_candidates(self, folder: str, texts: Sequence[str]) -> Sequence[str]:
        within = self._list_within(folder)
        grams = [gram for text in texts for gram in _split_grams(text)]
        if not grams:
            return within
        self._scanned += len(within)
        if self._scanned <= _SCANS_PER_INDEX * len(self._files):
            return within
        return min([within, *(self._by_gram.get(gram, ()) for gram in grams)], key=len)

    def _list_within(self, path: str) -> Sequence[str]:
        """In a history, one name may be both a file and a folder, as a moved submodule is."""
        if path == ".":
            return self._files
        # "0" is the character after "/".
        at, start, end = (bisect_left(self._files, path + tail) for tail in ("", "/", "0"))
        return [file for file in self._files[at : at + 1] if file == path] + self._files[start:end]

    @cached_property
    def _by_gram(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for file in self._files:
            for gram in _split_grams(file):
                found.setdefault(gram, []).append(file)
        return found


@lru_cache(maxsize=32_768)
def compile_glob(pattern: str) -> Glob:
    return Glob(pattern)


def is_exclusion(pattern: str) -> bool:
    return pattern.startswith("!") and pattern != "!"


def attach_exclusions(patterns: Iterable[str]) -> list[str]:
    """An entry's patterns as texts for `Glob`, each with the `!patterns` that take from it.

    An exclusion holds wherever it stands, but a later pattern inside it brings that part back.
    Exclusions alone take from everything.
    """
    stated = list(patterns)
    exclusions = [(at, each[1:]) for at, each in enumerate(stated) if is_exclusion(each)]
    if not exclusions:
        return stated
    included = [(at, each) for at, each in enumerate(stated) if not is_exclusion(each)]

    def taking_from(at: int, pattern: str) -> list[str]:
        inner = pattern.removeprefix("./").strip("/")
        return [
            each
            for before, each in exclusions
            if before > at or not compile_glob(each).covers(inner)
        ]

    return [_EXCEPT.join([p, *taking_from(at, p)]) for at, p in included or [(-1, "**")]]


def any_covers(patterns: Iterable[str], path: str) -> bool:
    """Whether an entry with these `paths` governs a file."""
    return any(compile_glob(pattern).covers(path) for pattern in attach_exclusions(patterns))


def any_overlaps(patterns: Iterable[str], foci: Sequence[Focus]) -> bool:
    return any(
        compile_glob(pattern).overlaps(focus)
        for pattern in attach_exclusions(patterns)
        for focus in foci
    )


def make_overlap_test(foci: Sequence[Focus]) -> Callable[[tuple[str, ...]], bool]:
    """`any_overlaps` for the paths of many notes, of which many are the same."""
    return cache(lambda patterns: any_overlaps(patterns, foci))


def anchor_path(path: str) -> str:
    """The pattern for exactly this path: a bare `src` would match at any depth."""
    if path == ".":
        return "**"
    # An alternative in braces may be bare even where the whole pattern is not.
    is_anchored = path == "**" or ("/" in path and "{" not in path.partition("/")[0])
    return path if is_anchored else f"/{path}"


def normalize_slashes(glob: str) -> str:
    """`src\\cart\\**` as `src/cart/**`. A backslash that escapes a glob character stays."""
    if "\\" not in glob:
        return glob
    if "/" in glob or re.search(r"\\[\]} ]", glob):
        return re.sub(r"\\\\|\\(?=\w)", lambda found: "/" if found[0] == "\\" else found[0], glob)
    return re.sub(r"\\++", "/", glob)


def find_broken_limit(globs: Iterable[str]) -> str | None:
    """A message that names the limit, if the globs are too long or their braces expand too far."""
    globs = list(globs)
    if len(globs) > _MOST_EXCLUSIONS and sum(g[:1] == "!" for g in globs) > _MOST_EXCLUSIONS:
        return f"the globs have more than the limit of {_MOST_EXCLUSIONS} exclusions"
    in_all = size = 0
    for glob in globs:
        if len(glob) * 4 > PATH_BYTES and len(glob.encode(errors="replace")) > PATH_BYTES:
            return "a path is longer than the limit of 4 KiB"
        # Each wildcard pattern may have to be compiled, so it counts even without braces.
        expansions = _bound_expansions(glob) if "{" in glob else int(has_wildcard(glob))
        if expansions > GLOB_EXPANSIONS:
            return f"a glob has more than the limit of {GLOB_EXPANSIONS:,} expansions"
        in_all += expansions
        if in_all > _EXPANSIONS_IN_ALL:
            return f"the globs have more than the limit of {_EXPANSIONS_IN_ALL:,} expansions in all"
        size += expansions * len(glob)
        if size > DOCUMENT_BYTES:
            return "the globs expand to more than the limit of 1 MiB"
    return None


def _expand_braces(pattern: str) -> list[str]:
    """What the braces stand for; nothing if that is past the limit."""
    if "{" not in pattern:
        return [pattern]
    import bracex

    try:
        return bracex.expand(pattern, keep_escapes=True, limit=GLOB_EXPANSIONS)
    except (bracex.ExpansionLimitException, RecursionError, OverflowError, ValueError):
        return []


def _parse_alternative(pattern: str) -> _Alternative:
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    if len(parts) == 1 and not pattern.startswith(("/", "./")) and parts != ["**"]:
        parts.insert(0, "**")
    fixed, wild = split_glob("/".join(parts))
    only_inside = wild.endswith("/**")
    wild = wild.removesuffix("/**")
    return _Alternative(fixed, wild, max(_NOT_LITERAL.split(wild), key=len), only_inside)


@lru_cache(maxsize=4096)
def _compile_matcher(*patterns: str) -> Callable[[str], bool]:
    from wcmatch import glob as wcmatch

    flags = wcmatch.GLOBSTAR | wcmatch.DOTGLOB | wcmatch.FORCEUNIX | wcmatch.CASE
    return wcmatch.compile(patterns, flags=flags, limit=0).match


def _bound_expansions(glob: str) -> int:
    """An upper bound on the number of patterns that the braces stand for."""
    commas, braces = glob.count(","), glob.count("{")
    if braces == 1 and ".." not in glob:
        return commas + 1
    if max(commas, braces) <= _SAFE_BRACES and ".." not in glob:
        return 1 << commas
    if braces > _MOST_BRACES:  # bracex recurses on each
        return GLOB_EXPANSIONS + 1
    import bracex

    try:
        return len(bracex.expand(glob, keep_escapes=True, limit=GLOB_EXPANSIONS))
    except (bracex.ExpansionLimitException, ValueError, OverflowError):
        return GLOB_EXPANSIONS + 1


def _split_grams(text: str) -> set[str]:
    return {text[at : at + _GRAM] for at in range(len(text) - _GRAM + 1)}
