"""One checkout's knowledge as of one moment: its working tree, or a commit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from returns.pipeline import is_successful

from kontext.adapters.faults import Fault
from kontext.adapters.files import WorkingTree
from kontext.adapters.git.directories import GitDirs
from kontext.adapters.git.repository import Repository
from kontext.adapters.sqlite import codecs
from kontext.adapters.sqlite.codecs import Codec
from kontext.adapters.sqlite.state import State
from kontext.app.call import Call
from kontext.app.inbox.keeping import keeping
from kontext.app.knowledge.store import Store, read_store
from kontext.domain import reasons
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.confirmations import Confirmation, parse_confirmations
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.globs import Focus, glob
from kontext.domain.knowledge.landmarks import Landmarks, find_landmarks
from kontext.domain.routing import paths
from kontext.domain.routing.references import reference
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import decode

if TYPE_CHECKING:
    from kontext.app.inbox.box import Inbox
    from kontext.app.knowledge.store import Tree

_LONGEST_LOG = 16 * 1024 * 1024
_CONFIRMATIONS: Codec[dict[str, list[Confirmation]]] = Codec(
    lambda by_id: by_id,
    lambda form: {id: [Confirmation(*row) for row in rows] for id, rows in form.items()},
)


class View:
    """Everything is gathered when first asked for."""

    def __init__(
        self,
        call: Call,
        root: str,
        dirs: GitDirs,
        *,
        commit: str | None = None,
        slot: str = "now",
        origin: str = "",
    ) -> None:
        self.call = call
        self.root = root  # where the checkout is, or would be
        self.dirs = dirs
        self.commit = commit
        self.slot = slot  # views of one purpose share a place in the cache, which bounds its size
        self.origin = origin  # says which revision this is, if it is not the working tree
        self.way = call.atlas.way(root)

    @classmethod
    def of(cls, call: Call, checkout: Checkout) -> View:
        return cls(call, checkout.root, call.survey.dirs[checkout.root])

    @property
    def repository(self) -> Repository:
        return self.call.loans.get(self.dirs)

    @property
    def checkout(self) -> Checkout | None:
        """None for a revision."""
        return None if self.commit else self.call.atlas.owner(self.root)

    @cached_property
    def tree(self) -> Tree:
        if self.commit is None:
            return WorkingTree(self.root)
        from kontext.adapters.git.commit_tree import CommitTree

        return CommitTree(self.repository, self.commit, self.slot)

    @cached_property
    def inbox(self) -> Inbox | None:
        """None for a revision, and where nothing has ever been captured."""
        checkout = self.checkout
        if checkout is None or not State(keeping(self.call, checkout).top.common_dir).exists:
            return None
        from kontext.app.inbox.box import Inbox

        return Inbox(self, checkout)

    @cached_property
    def head(self) -> str | None:
        return self.commit or self.call.attempt(lambda: self.repository.head().commit, None)

    def tracked(self) -> Sequence[str]:
        if isinstance(self.tree, WorkingTree):
            return self.call.attempt(self.repository.tracked, [])
        return self.tree.paths

    @cached_property
    def landmarks(self) -> Landmarks:
        if self.commit is None:
            return self.call.attempt(self.repository.landmarks, Landmarks(frozenset(), ()))
        return self.repository.cache.remember(
            f"{self.slot}:landmarks",
            self.commit,
            lambda: find_landmarks(self.tracked()),
            codecs.LANDMARKS,
        )

    @cached_property
    def store(self) -> Store:
        return read_store(self.tree, self.landmarks, self.repository.cache, self.slot)

    @property
    def catalog(self) -> Catalog:
        return self.store.catalog

    @cached_property
    def confirmations(self) -> Mapping[str, Sequence[Confirmation]]:
        file = layout.confirmations_file(self.store.settings)
        if not (stamp := self.tree.stamp(file)):
            return {}

        def read() -> dict[str, list[Confirmation]]:
            tree = self.tree
            data = (
                tree.read(file, _LONGEST_LOG) if isinstance(tree, WorkingTree) else tree.read(file)
            )
            if not is_successful(data):
                raise Fault(reasons.FLAWED_FILE(file=file, line=1, cause=data.failure()))
            return parse_confirmations(decode(data.unwrap()) or "")

        cache, name = self.repository.cache, f"{self.slot}:confirmed"
        return self.call.attempt(lambda: cache.remember(name, stamp, read, _CONFIRMATIONS), {})

    @cached_property
    def _committed(self) -> Mapping[str, str] | None:
        folders = [shelf.folder for shelf in self.store.shelves]
        return self.call.attempt(lambda: self.repository.committed_blobs(self.head, folders), None)

    def is_committed(self, entry: Entry) -> bool:
        """Whether HEAD holds the entry as it is now. If git cannot say, a note does."""
        if self.commit or self._committed is None:
            return True
        return self._committed.get(entry.file) in self.catalog.records[entry.file].blobs

    def text(self, file: str) -> str | None:
        return self.tree.read(file).map(decode).value_or(None)

    def ref(self, entry: Entry) -> str:
        return reference("kx", self.way, self.catalog.label(entry), self._revision)

    def file_ref(self, file: str) -> str:
        return reference("file", self.way, file, self._revision)

    @property
    def _revision(self) -> str | None:
        # A submodule's pin needs no mention: its way leads there by itself.
        return self.commit if self.slot != "pinned" else None

    def with_contents(self, focus: Focus) -> Focus:
        """A glob with the files that it matches; a folder with its own, for the sake of `*.sql`."""
        if focus.is_glob:
            return focus._replace(contents=sorted(glob(f"/{focus.path}").select(self.tracked())))
        if focus.is_folder:
            return focus._replace(contents=paths.files_within(self.tracked(), focus.path))
        return focus
