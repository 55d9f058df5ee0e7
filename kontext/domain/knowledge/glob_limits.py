"""The globs in an entry's `paths`: Windows separators, and limits on length and expansion."""

import re
from collections.abc import Iterable

from kontext.domain.limits import DOCUMENT_BYTES, GLOB_EXPANSIONS, PATH_BYTES
from kontext.domain.routing.path_arguments import has_wildcard

_EXPANSIONS_IN_ALL = 5 * GLOB_EXPANSIONS
# With this few commas and braces and no range, a glob cannot reach the limit.
_SAFE_BRACES = GLOB_EXPANSIONS.bit_length() - 1
_MOST_BRACES = 100
_MOST_EXCLUSIONS = 100  # each is tried for each other pattern


def with_slashes(glob: str) -> str:
    """`src\\cart\\**` as `src/cart/**`. A backslash that escapes a glob character stays."""
    if "\\" not in glob:
        return glob
    if "/" in glob or re.search(r"\\[\]} ]", glob):
        return re.sub(r"\\\\|\\(?=\w)", lambda found: "/" if found[0] == "\\" else found[0], glob)
    return re.sub(r"\\++", "/", glob)


def limit_broken_by(globs: Iterable[str]) -> str | None:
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
