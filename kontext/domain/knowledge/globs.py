"""The git-style patterns in an entry's `paths`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from posixpath import commonprefix
from typing import NamedTuple

from kontext.domain import limits
from kontext.domain.routing.path_arguments import has_wildcard, split_glob
from kontext.domain.routing.paths import beneath, files_within, is_within, join

_NOT_LITERAL = re.compile(r"\[.*\]|[*?/\\]")
_EXCEPT = "\0"  # no pattern holds one

Specificity = tuple[int, int]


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
        contents = [beneath(inner, file) for file in files_within(self.contents, inner)]
        return Focus(beneath(inner, self.path), self.is_folder, self.is_glob, contents)

    def with_contents(self, tracked: Sequence[str]) -> Focus:
        """A glob with the files that it matches; a folder with its own, for the sake of `*.sql`."""
        if self.is_glob:
            return self._replace(contents=sorted(glob(f"/{self.path}").select(tracked)))
        return self._replace(contents=files_within(tracked, self.path)) if self.is_folder else self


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
    """A pattern, read once. It may be one of `narrowed`, which has exclusions."""

    def __init__(self, text: str) -> None:
        self.text = text
        pattern, *excluded = text.split(_EXCEPT)
        self._excluded = list(map(glob, excluded))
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
        found = set(files_within(sorted_files, self._literal))
        for shape in self._alternatives:
            near = files_within(sorted_files, shape.fixed or ".")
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


@lru_cache(maxsize=32_768)
def glob(pattern: str) -> Glob:
    return Glob(pattern)


def is_exclusion(pattern: str) -> bool:
    return pattern.startswith("!") and pattern != "!"


def narrowed(patterns: Iterable[str]) -> list[str]:
    """An entry's patterns as texts for `glob`, each with the `!patterns` that take from it.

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
        return [each for before, each in exclusions if before > at or not glob(each).covers(inner)]

    return [_EXCEPT.join([p, *taking_from(at, p)]) for at, p in included or [(-1, "**")]]


def any_covers(patterns: Iterable[str], path: str) -> bool:
    """Whether an entry with these `paths` governs a file."""
    return any(glob(pattern).covers(path) for pattern in narrowed(patterns))


def any_overlaps(patterns: Iterable[str], foci: Sequence[Focus]) -> bool:
    return any(glob(pattern).overlaps(focus) for pattern in narrowed(patterns) for focus in foci)


def anchored(path: str) -> str:
    """The pattern for exactly this path: a bare `src` would match at any depth."""
    if path == ".":
        return "**"
    # An alternative in braces may be bare even where the whole pattern is not.
    is_anchored = path == "**" or ("/" in path and "{" not in path.partition("/")[0])
    return path if is_anchored else f"/{path}"


def _expand_braces(pattern: str) -> list[str]:
    """What the braces stand for; nothing if that is past the limit."""
    if "{" not in pattern:
        return [pattern]
    import bracex

    try:
        return bracex.expand(pattern, keep_escapes=True, limit=limits.GLOB_EXPANSIONS)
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
