"""The files of a new store."""

from __future__ import annotations

import json
from collections.abc import Sequence

from kontext.domain.knowledge import layout
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.layout import Shelf
from kontext.domain.knowledge.settings import DEFAULT_STORE, Settings
from kontext.domain.routing import paths

ATTRIBUTES_FILE = f"{DEFAULT_STORE}/.gitattributes"
SETTINGS_FILE = layout.SETTINGS_FILES[1]

_UNION = b"confirmations.log merge=union"
_SETTINGS = f"""\
# Team knowledge for people and coding agents: one Markdown file an entry, in decisions/,
# conventions/, learnings/, incidents/ and architecture/. Every setting is optional.

[brief]
budget_tokens = {Settings().budget_tokens}
"""


def adr_home(shelves: Sequence[Shelf], entries: Sequence[Entry]) -> str | None:
    """The ADR folder that new decisions should join: a declared one, else the fullest."""

    def size(shelf: Shelf) -> int:
        return sum(paths.is_within(entry.file, shelf.folder) for entry in entries)

    # Naming a folder that also holds other documents would make decisions of those.
    whole = [shelf for shelf in shelves if shelf.holds_adrs and not shelf.is_mixed]
    real = [s for s in whole if s.folder.isprintable() and (size(s) or not s.is_guess)]
    best = min(real, key=lambda s: (s.is_guess, -size(s), len(s.folder), s.folder), default=None)
    return best.folder if best else None


def first_files(adr_folder: str | None, attributes: bytes) -> dict[str, bytes]:
    """In the order to write them: the settings make it a store, so they come last."""
    files = {}
    if _UNION not in map(bytes.strip, attributes.splitlines()):
        gap = b"\n" if attributes and not attributes.endswith(b"\n") else b""
        files[ATTRIBUTES_FILE] = attributes + gap + _UNION + b"\n"
    settings = _SETTINGS
    # As a setting, `decisions` would mean the store's own folder; at the root it is found by name.
    if adr_folder not in (None, layout.KIND_FOLDERS["decision"]):
        settings += (
            f"\n[store.kinds.decision]\npath = {json.dumps(adr_folder, ensure_ascii=False)}\n"
        )
    return files | {SETTINGS_FILE: settings.encode()}
