"""One folder on disk, and the names that routing has asked of it."""

import os
import stat
from collections.abc import Sequence

from pyrsistent import pmap

from kontext.adapters import disk_spelling
from kontext.domain.routing.probed_paths import Folder, Node
from kontext.domain.routing.spelling import folded, listed_spelling

_MOST_SINGLE_PROBES = 16


class DiskListing:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._seen: dict[str, Node] = {}
        self._spellings: dict[str, str] = {}
        self._names_by_folded: dict[str, list[str]] | None = None
        self._frozen = 0, Folder()

    def __len__(self) -> int:
        return len(self._seen)

    def node(self, name: str) -> Node:
        if name not in self._seen:
            self._seen[name] = self._probe_name(name)
        return self._seen[name]

    def nodes(self, names: Sequence[str]) -> list[Node]:
        """For many names, listing the folder whole is cheaper than looking up each."""
        whole = self._list_folder() if len(names) > _MOST_SINGLE_PROBES else None
        if whole is None:
            return list(map(self.node, names))
        new: dict[str, Node] = dict.fromkeys(names, "absent")
        if disk_spelling.may_have_other_spellings(self._folder, whole):
            new |= {name: self.node(name) for name in new if self._find_other_spellings(name)}
            whole = {}
        self._seen = new | {name: whole[name] for name in whole.keys() & new.keys()} | self._seen
        return list(map(self._seen.__getitem__, names))

    def spelling(self, name: str) -> str:
        return self._spellings[name]

    def frozen(self) -> Folder:
        if self._frozen[0] != len(self._seen):
            named: dict[Node, list[str]] = {"file": [], "folder": [], "link": [], "absent": []}
            for name, node in self._seen.items():
                if node != "respelt":
                    named[node].append(name)
            files, folders, links, absent = map(frozenset, named.values())
            folder = Folder(files, folders, links, absent)
            if self._spellings:
                folder = folder._replace(spellings=pmap(self._spellings))
            self._frozen = len(self._seen), folder
        return self._frozen[1]

    def _probe_name(self, name: str) -> Node:
        try:
            mode = os.lstat(f"{self._folder}/{name}").st_mode
        except (OSError, ValueError):
            return "absent"
        if disk_spelling.may_be_respelt(self._folder, name):
            spelt = listed_spelling(name, self._find_other_spellings(name))
            if spelt != name:
                self._spellings[name] = spelt
                return "respelt"
        return "link" if stat.S_ISLNK(mode) else "folder" if stat.S_ISDIR(mode) else "file"

    def _find_other_spellings(self, name: str) -> Sequence[str]:
        if self._names_by_folded is None:
            self._names_by_folded = {}
            for listed in disk_spelling.names_in(self._folder):
                self._names_by_folded.setdefault(folded(listed), []).append(listed)
        return self._names_by_folded.get(folded(name), ())

    def _list_folder(self) -> dict[str, Node] | None:
        try:
            with os.scandir(self._folder) as items:
                return {item.name: _classify_item(item) for item in items}
        except OSError:
            return None


def _classify_item(item: os.DirEntry[str]) -> Node:
    return "link" if item.is_symlink() else "folder" if item.is_dir() else "file"
