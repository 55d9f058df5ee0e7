"""Which repositories a record says that it concerns.

    applies_to: [integration-service, build-service]

`*` there means every repository, and not every file. The same key may hold paths, and a bare name
can be either, so the files of the record's own checkout decide.
"""

import re
from collections.abc import Iterable

from kontext.domain.records.entry import Audience
from kontext.domain.records.fields import normalize_field_name, parse_list
from kontext.domain.records.outline import Outline

AMBIGUOUS_KEY = "applies_to"
_KEYS_OF_REPOSITORIES = ("repos", "repositories")
_KEYS_OF_OWNERS = ("component", "components", "team", "teams")
_KEYS_OF_TOPICS = ("topic", "topics")
_USUAL_FOLDERS = "src|lib|apps?|pkg|cmd|internal|packages|services|docs?|tests?"
# Every repository, a name, `owner/name` or a URL.
_NAME = rf"\*|\w[\w .-]*+|(?!(?:{_USUAL_FOLDERS})/)\w[\w-]*+/\w[\w-]*+|(?:https?://|git@)\S++"
# Under a key that cannot mean paths, also `acme/nats.go`, `host/acme/shop` and `web-*`.
_REPOSITORY = r"[\w*.][\w *.:/@~-]*+"
_FILE = r"[A-Z]\w*file|.*\.(?:json|toml|ya?ml|xml|md|txt|lock|cfg|ini|mod|gradle|sql|sh)"
_LABELLED = (
    r"(?im)^[-*|: ]*+(applies[ _-]to|repos|repositories|components?|teams?|topics?)"
    r"\**+ *+[:|]\**+ *+([^|\n]++)"
)
_HEADER_LINES = 30


def may_list_repositories(raw: str) -> bool:
    """Whether nothing in a field's value is surely a path or a glob."""
    return all(
        re.fullmatch(_NAME, item) and not re.fullmatch(_FILE, item) for item in parse_list(raw)
    )


def read_audience(outline: Outline, text: str) -> Audience | None:
    """A labelled line in the text may be prose, so it counts for no more than a component."""

    def collect(fields: Iterable[tuple[str, str]], *keys: str) -> list[str]:
        values = (raw for name, raw in fields if name in keys and may_list_repositories(raw))
        return [item for raw in values for item in parse_list(raw)]

    stated = [(field.name, field.raw) for field in outline.metadata]
    lists = (parse_list(raw) for name, raw in stated if name in _KEYS_OF_REPOSITORIES)
    lines = [] if stated else text.split("\n", _HEADER_LINES)[:_HEADER_LINES]
    found = re.findall(_LABELLED, "\n".join(lines))
    labelled = [(normalize_field_name(label), raw) for label, raw in found]
    audience = Audience(
        collect(stated, AMBIGUOUS_KEY),
        [it for each in lists if all(re.fullmatch(_REPOSITORY, it) for it in each) for it in each],
        collect(stated, *_KEYS_OF_OWNERS)
        + collect(labelled, AMBIGUOUS_KEY, *_KEYS_OF_REPOSITORIES, *_KEYS_OF_OWNERS),
        collect([*stated, *labelled], *_KEYS_OF_TOPICS),
    )
    return audience if any(audience) else None
