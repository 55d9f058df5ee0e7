"""Names that differ only in case or Unicode form, which some disks take for one."""

from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar
from unicodedata import normalize

T = TypeVar("T")


def folded(name: str) -> str:
    """Give one key to all the spellings that a disk which ignores case takes for one name."""
    return name.lower() if name.isascii() else normalize("NFD", normalize("NFD", name).casefold())


def composed(name: str) -> str:
    return normalize("NFC", name)


def listed_spelling(name: str, listed: Iterable[str]) -> str:
    """How a folder's listing spells a name that the disk has found in it."""
    key = folded(name)
    alike = sorted(each for each in listed if folded(each) == key)
    if name in alike:
        return name
    # A disk may ignore form and still tell cases apart.
    same_case = (each for each in alike if composed(each) == composed(name))
    return next(same_case, alike[0] if alike else name)


def respelt(by_file: Mapping[str, T], files: Collection[str]) -> Mapping[str, T]:
    """Add the disk's spelling of each file to a mapping that is keyed by git's spelling."""
    unknown = [file for file in files if file not in by_file]
    if not unknown:
        return by_file
    unseen = {folded(file): value for file, value in by_file.items() if file not in files}
    return {**by_file, **{f: unseen[folded(f)] for f in unknown if folded(f) in unseen}}
