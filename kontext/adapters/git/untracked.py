"""Documents that git does not track yet, found again only when some folder has changed."""

import os
import time
from itertools import islice

from kontext.adapters import files
from kontext.adapters.git.program import split_paths
from kontext.adapters.git.repository import Repository
from kontext.domain.knowledge.format_registry import DOCUMENT_SUFFIXES
from kontext.domain.routing.paths import folders_above

_MOST_EMPTY_FOLDERS = 2000
_OTHERS = ("ls-files", "-z", "--others", "--exclude-standard")


def untracked_documents(repository: Repository) -> list[str]:
    """Those that are not ignored. They can be cached, as a new file changes its folder's stamp."""
    root, key = repository.dirs.root, repository.index_stamp()
    before = repository.cache.recall("untracked", key)
    if before is not None and _stamp_all(root, before["watched"]) == before["stamps"]:
        return list(before["documents"])
    began = time.time_ns()
    others = split_paths(repository.git.run(*_OTHERS))
    watched = _list_watched(repository, others)
    documents = [file for file in others if file.lower().endswith(DOCUMENT_SUFFIXES)]
    found = {"watched": watched, "stamps": _stamp_all(root, watched, began), "documents": documents}
    repository.cache.keep("untracked", key, found)
    return documents


def _list_watched(repository: Repository, others: list[str]) -> list[str]:
    """Every folder that is not ignored, and the files that say what is."""
    root = repository.dirs.root
    every = [*repository.tracked(), *(file for file in others if not file.endswith("/"))]
    innermost = {file.rpartition("/")[0] for file in every}
    folders = {"", *(above for folder in innermost for above in folders_above(f"{folder}/"))}
    for top in split_paths(repository.git.run(*_OTHERS, "--directory")):
        if top.endswith("/") and top not in others:  # one that is in `others` is a nested clone
            walked = islice(os.walk(f"{root}/{top}"), _MOST_EMPTY_FOLDERS)
            folders.update(os.path.relpath(folder, root) for folder, _, _ in walked)
    ignores = [file for file in every if file.endswith(".gitignore")]
    exclude = os.path.relpath(f"{repository.dirs.common_dir}/info/exclude", root)
    return [*sorted(folders), *ignores, exclude]


def _stamp_all(root: str, watched: list[str], since: int | None = None) -> list[int]:
    return [files.stamp(f"{root}/{path}", since) for path in watched]
