"""The proposed paths that a person has dismissed, in a file of the clone's git directory."""

import json
from collections.abc import Sequence
from contextlib import suppress

from kontext.adapters.disk.files import read_small
from kontext.adapters.disk.writing import lock_clone, write_file
from kontext.domain import limits

_FILE = "kontext/dismissed-links"  # on each line a JSON list: an entry's label, and the paths


def read_dismissals(common_dir: str) -> dict[str, list[str]]:
    """The paths by the entry's label. A damaged line only brings its proposal back."""
    found: dict[str, list[str]] = {}
    for line in (read_small(f"{common_dir}/{_FILE}", limits.DOCUMENT_BYTES) or b"").splitlines():
        with suppress(ValueError, TypeError):
            label, *paths = map(str, json.loads(line))
            found.setdefault(label, []).extend(paths)
    return found


def set_dismissal(common_dir: str, label: str, paths: Sequence[str]) -> None:
    """With no paths, the entry's proposal is restored."""
    with lock_clone(common_dir, "links"):
        every = read_dismissals(common_dir) | {label: sorted(paths)}
        lines = (json.dumps([name, *own]) for name, own in sorted(every.items()) if own)
        write_file(common_dir, _FILE, "\n".join(lines).encode())
