"""What a file's name says about it."""

import re

from kontext.domain.knowledge.layout import MARKDOWN
from kontext.domain.routing.paths import name_of, stem_of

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
    if not name.endswith(MARKDOWN) or name.startswith((".", "readme.")):
        return False
    stem = stem_of(name)
    if stem.endswith(".template"):
        return False
    words = re.findall(r"[^\W\d_]+", stem)
    subject = " ".join(w for w in words if w not in _QUALIFIERS and not _PLACEHOLDER.fullmatch(w))
    number = number_in(name)
    is_numbered = bool(number) and not re.match(r"\D*v\d", stem)
    # Tools number a template 0, 1 or 999; `0009-templates.md` is a decision about templates.
    if subject in _TEMPLATES and (not is_numbered or number in (1, 999, 9999)):
        return False
    if not is_numbered and re.search(r"00[-_ ]template$", stem):
        return False
    if not is_numbered and _is_a_variant_of_a_guide(words, subject.split()):
        return False
    if not subject and any(_PLACEHOLDER.fullmatch(word) for word in words):
        return False
    # `0007-changelog.md` is a decision about the changelog; `0000-index.md` is an index.
    return subject not in _GUIDES or is_numbered


def _is_a_variant_of_a_guide(words: list[str], subject: list[str]) -> bool:
    """`README-zh`, `adr-template-v2`, `000-template-example`, `NNNN-title-with-dashes`."""
    if words and _PLACEHOLDER.fullmatch(words[0]):
        return True
    is_short = len(subject) == 2 and (len(subject[1]) <= 2 or subject[1] == "example")
    return is_short and subject[0] in {*_TEMPLATES, "readme", "index"}


def number_in(name: str) -> int | None:
    """The record number that leads a file's name: 7 for `0007-x.md` and `adr-007.md`."""
    found = re.match(r"(?:[A-Za-z]{1,12}[-_ ]?){0,3}?([0-9]{1,8})(?![0-9])", name_of(name)[:60])
    return int(found[1]) if found else None
