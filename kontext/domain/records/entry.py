"""An entry: one decision, convention, learning, incident or piece of architecture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from pyrsistent import pvector
from pyrsistent.typing import PVector

from kontext.domain.routing.paths import RepoPath

KINDS = ("decision", "convention", "learning", "incident", "architecture")
_KIND_ALIASES = {
    "adr": "decision",
    "pitfall": "learning",
    "gotcha": "learning",
    "lesson": "learning",
    "note": "learning",
    "rule": "convention",
    "guideline": "convention",
    "postmortem": "incident",
}

STATUSES = ("proposed", "accepted", "superseded", "deprecated", "rejected")
INACTIVE_STATUSES = frozenset({"superseded", "deprecated", "rejected"})

PARTLY = r"(?:partly|partially|in part|mostly)"  # an entry superseded in part stays active
ON_ONE_POINT = (
    r"(?:only|solely|regarding|concerning|insofar as|as (?:to|regards|far as)|to the extent"
    r"|with (?:respect|regard) to|in respect of|where it|in part|partly|partially|except"
    r"|(?:on|in|for) (?:\w++ ){0,3}?(?:point|question|matter|aspect|part|clause|section|topic"
    r"|issue|subject|choice)s?)\b"
)
"""Words after a record's name which say that the rest of that record still holds."""

Style = Literal["frontmatter", "madr", "nygard", "bullet", "bold", "table"]
"""Where a file states its status: a store's front matter, or one of the ADR layouts."""


def parse_kind(word: str) -> str | None:
    """The kind that a name, its plural or an alias stands for."""
    name = word.strip().lower()
    for spelling in (name, name.removesuffix("s")):
        if spelling in KINDS:
            return spelling
        if spelling in _KIND_ALIASES:
            return _KIND_ALIASES[spelling]
    return None


class FieldSpec(NamedTuple):
    """How a file states a field of `Entry`, and how `read` shows it.

    In `text`, ` #` is text; after a `word` it starts a comment. `names` is a text or a list, kept
    as one line. A `date` is kept as YYYY-MM-DD. A `relation` lists ids, file stems or ADR numbers.
    `patterns` are regular expressions.
    """

    shape: Literal[
        "text", "word", "names", "command", "date", "list", "globs", "relation", "patterns"
    ]
    label: str = ""  # `read` lists only the fields that have one
    on_top: bool = False  # listed above the others


class Audience(NamedTuple):
    """What a record's header says of whom it is for, in the record's own words."""

    applies_to: Sequence[str] = ()  # repositories, unless they name files of its own checkout
    repositories: Sequence[str] = ()
    owners: Sequence[str] = ()  # components and teams, which only some organisations name so
    topics: Sequence[str] = ()


@dataclass(frozen=True)
class Entry:
    """What a file states about itself. The body stays in the file, so that many fit in memory.

    A field marked `FieldSpec` needs no other code to be read, written (in this order) and shown.
    """

    file: RepoPath  # for a section of a log, with its name: `DECISIONS.md#D-024`
    id: Annotated[str, FieldSpec("word")]
    kind: Annotated[str, FieldSpec("word", "Kind", on_top=True)]
    title: Annotated[str, FieldSpec("text")]
    status: Annotated[str, FieldSpec("word", "Status", on_top=True)] = "accepted"
    raw_status: str = ""  # as written; `status` is one of STATUSES if this was understood
    style: Style = "frontmatter"
    date: Annotated[str | None, FieldSpec("date", "Date", on_top=True)] = None
    summary: Annotated[str, FieldSpec("text")] = ""  # if not stated, a sentence or two of the body
    tags: Annotated[PVector[str], FieldSpec("list", "Tags")] = pvector()
    paths: Annotated[PVector[str], FieldSpec("globs", "Governs", on_top=True)] = pvector()
    supersedes: Annotated[PVector[str], FieldSpec("relation", "Supersedes")] = pvector()
    superseded_by: Annotated[PVector[str], FieldSpec("relation", "Superseded by")] = pvector()
    extends: Annotated[PVector[str], FieldSpec("relation", "Extends")] = pvector()
    review_by: Annotated[str | None, FieldSpec("date", "Review by")] = None
    checked: Annotated[str | None, FieldSpec("date")] = None
    verify: Annotated[str | None, FieldSpec("command", "Verify")] = None
    forbid: Annotated[PVector[str], FieldSpec("patterns", "Forbids")] = pvector()
    require: Annotated[PVector[str], FieldSpec("patterns", "Requires")] = pvector()
    changes_with: Annotated[PVector[str], FieldSpec("globs", "Changes with")] = pvector()
    commits: Annotated[PVector[str], FieldSpec("list")] = pvector()
    author: Annotated[str | None, FieldSpec("names")] = None
    external_refs: Annotated[PVector[str], FieldSpec("list")] = pvector()

    @property
    def has_rules(self) -> bool:
        return bool(self.forbid or self.require or self.changes_with)

    @property
    def quotes_code(self) -> bool:
        return any(ref.startswith("code:") for ref in self.external_refs)

    @property
    def command(self) -> str | None:
        """`verify`, unless a control character could hide part of it from whoever approves it."""
        return self.verify if self.verify and self.verify.isprintable() else None


FIELDS: dict[str, FieldSpec] = {
    name: hint.__metadata__[0]
    for name, hint in Entry.__annotations__.items()
    if hasattr(hint, "__metadata__")
}


def _select_fields(*shapes: str) -> tuple[str, ...]:
    return tuple(name for name, stated in FIELDS.items() if stated.shape in shapes)


RELATIONS = _select_fields("relation")
PATTERN_FIELDS = _select_fields("patterns")
GLOB_FIELDS = _select_fields("globs")
LIST_FIELDS = frozenset(_select_fields("list", "globs", "relation", "patterns"))
DATE_FIELDS = _select_fields("date")
TEXT_FIELDS = _select_fields("text", "command")
