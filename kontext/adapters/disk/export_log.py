"""The fingerprints of the rules files that a clone has exported, oldest first.

They tell an uncommitted export from a person's edit. Kept in the files themselves, they would make
any two branches that change one file conflict.
"""

from collections.abc import Sequence

from kontext.adapters.disk.files import WorkingTree
from kontext.adapters.disk.writing import write_file

_FILE = "kontext/exported"
_EARLIER_KEPT = 10_000


def read_export_log(common_dir: str) -> list[str]:
    return WorkingTree(common_dir).read(_FILE).value_or(b"").decode(errors="replace").split()


def extend_export_log(common_dir: str, fingerprints: Sequence[str]) -> None:
    """Add fingerprints to the log. The caller must hold the clone's lock."""
    before, current = read_export_log(common_dir), set(fingerprints)
    after = [each for each in before if each not in current][-_EARLIER_KEPT:] + sorted(current)
    if after != before:
        write_file(common_dir, _FILE, "".join(f"{each}\n" for each in after).encode())
