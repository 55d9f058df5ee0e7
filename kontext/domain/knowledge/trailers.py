"""The lines that tie a commit to its entries."""

import re
from collections.abc import Collection

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.settings import Settings
from kontext.domain.records.entry import KINDS

_TRAILER = re.compile(r"^([A-Za-z][\w-]*+) ?: *+(.+)$", re.MULTILINE)


def get_trailer_key(settings: Settings, kind: str) -> str | None:
    own = settings.kinds.get(kind)
    return (own.trailer if own else None) or (None if kind == "architecture" else kind.capitalize())


def render_trailers(catalog: Catalog, files: Collection[str], settings: Settings) -> list[str]:
    """A trailer for each entry among a commit's files, except those that are superseded."""
    return [
        f"{key}: {catalog.label(entry)}"
        for entry in catalog.entries
        if entry.file in files and catalog.status(entry) != "superseded"
        if (key := get_trailer_key(settings, entry.kind))
    ]


def find_trailer_names(message: str, settings: Settings) -> list[str]:
    """The entries that a message's trailers name. A squash leaves trailers in its middle."""
    keys = {
        key.lower() for kind in KINDS for key in (kind, get_trailer_key(settings, kind) or kind)
    }
    values = (value for key, value in _TRAILER.findall(message) if key.lower() in keys | {"adr"})
    return [name.strip() for value in values for name in value.split(",")]
