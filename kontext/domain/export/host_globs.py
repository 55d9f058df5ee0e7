"""An entry's patterns as plain globs from the root, which every host reads alike."""

import re
from collections.abc import Iterator, Sequence

from kontext.domain.hosts.host import EVERYTHING
from kontext.domain.knowledge.globs import glob, is_exclusion
from kontext.domain.routing.path_arguments import has_wildcard

_WILD = r"[*?]|\[[!^]?[\w.-]+\]"
_PLAIN = r"(?!---)[\w/.@+=~%$-]|(?<=\w) (?=\w)"
# The hosts share no way to escape. So whatever could end a value, split a list or read as
# syntax (a quote, a comma, `(app)`, `[[]`) becomes `?`, which matches it along with little else.
_TOKEN = re.compile(rf"({_WILD}|{_PLAIN})|\[[][*?]\]|\\?.", re.DOTALL)


def host_globs(patterns: Sequence[str], tracked: Sequence[str]) -> list[str]:
    """Globs that match every file which the patterns govern. Exclusions cannot be said in them."""
    included = [pattern for pattern in patterns if not is_exclusion(pattern)] or [EVERYTHING]
    found = {
        _replace_special_characters(each): None
        for pattern in included
        for spelling in glob(pattern).spellings()
        for each in _add_contents(spelling, pattern.endswith("/"), tracked)
    }
    return [EVERYTHING] if found.keys() & {EVERYTHING, "**/*"} else list(found)


def _add_contents(spelling: str, is_folder: bool, tracked: Sequence[str]) -> Iterator[str]:
    """A pattern also governs what is inside a folder that it matches. A host's glob does not."""
    if spelling in ("", EVERYTHING) or spelling.endswith("/**"):
        yield spelling or EVERYTHING
        return
    inside = f"{spelling}/**"
    holds_files = bool(glob(f"/{inside}").select(tracked) - {spelling})
    if has_wildcard(spelling) or not (holds_files or is_folder):
        yield spelling
    has_suffix = "." in spelling.rpartition("/")[2][1:]
    if holds_files or is_folder or not has_suffix:
        yield inside


def _replace_special_characters(spelling: str) -> str:
    plain = _TOKEN.sub(lambda token: token[1] or "?", spelling)
    return re.sub(r"^\[.*?\]", "?", plain)  # unquoted, it would open a list
