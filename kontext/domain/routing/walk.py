"""Following a path through folders and symlinks, on a topology's facts."""

from typing import Literal, NamedTuple

from kontext.domain.routing import paths
from kontext.domain.routing.relations import Relations
from kontext.domain.routing.topology import Checkout

_MOST_LINKS = 40  # where Linux gives up too


class Place(NamedTuple):
    """Where a walk ended. `exit` is at or under a link that leads out of the workspace."""

    path: str
    node: Literal["file", "folder", "absent", "unknown", "exit", "loop"]
    overshoot: int = 0  # how many trailing components lie past what could be seen

    @property
    def exists(self) -> bool:
        return self.node in ("file", "folder")


class Walker:
    def __init__(self, relations: Relations) -> None:
        self._relations = relations
        self._walked: dict[tuple[str, str], Place] = {}
        self._links_left = _MOST_LINKS

    def walk(self, folder: str, path: str) -> Place:
        """Where `path` leads from a real folder."""
        if (folder, path) not in self._walked:
            self._links_left = _MOST_LINKS
            self._walked[folder, path] = self._follow(folder, path)
        return self._walked[folder, path]

    def owner(self, place: Place) -> Checkout | None:
        """The innermost checkout around a place. Nothing is asked of what lies past a link."""
        folder = place.path
        if place.node == "file":
            folder = paths.parent(folder)
        elif place.node != "unknown":
            for _ in range(place.overshoot):
                folder = paths.parent(folder)
        return self._relations.owner(folder)

    def _follow(self, folder: str, path: str) -> Place:
        place = Place("/" if path.startswith("/") else folder, "folder")
        for name in path.split("/"):
            if name == "..":
                place = _up(place)
            elif name not in ("", "."):
                place = self._step_down(place, name)
            if place.node == "loop":
                break
        return place

    def _step_down(self, place: Place, name: str) -> Place:
        path = paths.join(place.path, name)
        if place.node == "file":
            return Place(path, "absent", 2)
        if place.node != "folder":
            return Place(path, place.node, place.overshoot + 1)
        listing = self._relations.facts._listing(place.path)
        if (node := listing.node(name)) == "respelt":
            name = listing.spelling(name)
            path, node = paths.join(place.path, name), listing.node(name)
        if node == "respelt":  # only a damaged topology respells a name twice
            return Place(path, "unknown", 1)
        if node == "link":
            return self._follow_link(place.path, path)
        return Place(path, node, 0 if node in ("file", "folder") else 1)

    def _follow_link(self, folder: str, link: str) -> Place:
        self._links_left -= 1
        if self._links_left < 0:
            return Place(link, "loop", 1)
        relations = self._relations
        if (written := relations.facts._link_target(link)) is None:
            return Place(link, "unknown", 1)
        target = self._follow(folder, written)
        if target.node == "loop" or not relations.in_workspace(relations.owner(folder)):
            return target
        return target if relations.in_workspace(self.owner(target)) else Place(link, "exit", 1)


def _up(place: Place) -> Place:
    if place.overshoot > 1:
        return Place(paths.parent(place.path), place.node, place.overshoot - 1)
    return Place(paths.parent(place.path), "folder")
