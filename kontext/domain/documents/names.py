"""What a file's name says about it."""

import re

from kontext.domain.routing.paths import name_of, stem_of

_EXTENSIONS = (".md", ".markdown", ".mdx")
_GUIDES = frozenset(
    {"readme", "index", "toc", "summary", "contents", "contributing", "changelog", "license"}
    | {"licence", "process", "agents", "claude", "sidebar", "log", "table of contents"}
)
_TEMPLATES = frozenset({"template", "templates", "skeleton", "tmpl"})
# Words that say which template or index a file is, and so name no decision.
_QUALIFIERS = frozenset(
    {"adr", "adrs", "madr", "nygard", "rfc", "architecture", "architectural", "decision"}
    | {"decisions", "record", "records", "bare", "minimal", "short", "long", "full", "blank"}
    | {"title", "name", "md", "of", "the"}
)
_PLACEHOLDER = re.compile(r"x{3,}|n{3,}|y{4}(?:mmdd)?|mm|dd")


def is_record_file(name: str) -> bool:
    """Whether a file can be an entry: Markdown, and no template, index or README."""
    name = name_of(name).lower()
    if not name.endswith(_EXTENSIONS) or name.startswith((".", "readme.")):
        return False
    stem = stem_of(name)
    if stem.endswith(".template"):
        return False
    words = re.findall(r"[^\W\d_]+", stem)
    subject = " ".join(w for w in words if w not in _QUALIFIERS and not _PLACEHOLDER.fullmatch(w))
    is_numbered = re.search("[1-9]", stem) is not None
    if subject in _TEMPLATES or (not is_numbered and re.search(r"00[-_ ]template$", stem)):
        return False
    if not subject and any(_PLACEHOLDER.fullmatch(word) for word in words):
        return False
    # `0007-changelog.md` is a decision about the changelog; `0000-index.md` is an index.
    return subject not in _GUIDES or is_numbered


def number_in(name: str) -> int | None:
    """The record number that leads a file's name: 7 for `0007-x.md` and `adr-007.md`."""
    found = re.match(r"(?:[A-Za-z]{1,12}[-_ ]?){0,3}?([0-9]{1,8})(?![0-9])", name_of(name)[:60])
    return int(found[1]) if found else None
