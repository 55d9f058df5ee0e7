"""The clones of the folder that a call was started in: a plain folder, or a meta-repository."""

from kontext.adapters.git.clone_search import FoundCopy, find_working_copies
from kontext.adapters.git.working_copies import find_bare_repository_near
from kontext.app.call import Call
from kontext.domain.routing import folders, paths
from kontext.domain.routing.confinement import is_chosen_folder
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import decode


def find_clones(call: Call) -> dict[str, Checkout]:
    """Each clone by the way to it from `get_folder`, in order. Home is not among them.

    It is empty in an ordinary checkout, and where `dir` names the checkout that shall answer.
    Several may be worktrees of one clone, and git may be unable to use some. In a meta-repository
    it raises `MachineError` if git fails.
    """
    roots = {each.way: each.root for each in _find_copies(call)}
    return call.decide(lambda relations: folders.choose_clones(relations, roots)) if roots else {}


def list_damaged_clones(call: Call) -> list[str]:
    """The ways to the folders that would be among the clones if git could open them."""
    return sorted(each.way for each in _find_copies(call) if each.is_damaged)


def get_folder(call: Call) -> str:
    return call.home.root if call.home else call.probe.start


def _find_copies(call: Call) -> list[FoundCopy]:
    start = call.probe.start
    if call.dir:
        return []
    if call.home:
        return _find_in_repository(call, call.home)
    if find_bare_repository_near(start):
        return []
    if is_chosen_folder(call.probe, start):
        return list(find_working_copies(start, "", folders.LEVELS))
    return [each for each in find_working_copies(start, "", 1) if _is_direct(start, each)]


def _is_direct(folder: str, copy: FoundCopy) -> bool:
    return paths.join(folder, copy.way) == copy.root


def _find_in_repository(call: Call, home: Checkout) -> list[FoundCopy]:
    if home._defect:
        return []
    repository = call.repository(home)
    tree = repository.working_tree
    holdings = folders.Holdings(
        *repository.cache.remember(
            "holdings", repository.index_stamp(), lambda: folders.survey_files(repository.tracked())
        )
    )
    at_root = tree.names("")
    manifests = {*holdings.manifests, *folders.select_manifests(at_root)}
    manifests.update(folders.UNTRACKED_MANIFESTS if ".repo" in at_root else ())
    if holdings.has_source and not manifests:
        return []
    texts = (decode(tree.read(file).value_or(b"")) or "" for file in manifests)
    listed = {name for text in texts for name in folders.list_manifest_names(text)}

    def belongs(copy: FoundCopy) -> bool:
        # A committed link is its author's choice, and could lead to any clone on this machine.
        if repository.is_tracked(copy.entrance):
            return False
        if folders.is_listed(copy.way, listed):
            return True
        return not holdings.has_source and repository.is_ignored(copy.entrance)

    # A repository of dotfiles in the user's home directory is around every folder of theirs.
    tops = (top for top in {home.root, call.probe.start} if is_chosen_folder(call.probe, top))
    ways = (paths.strip_folder(home.root, top) for top in tops)
    found = {each for way in ways for each in find_working_copies(home.root, way, folders.LEVELS)}
    declared = call.relations().declared_submodules(home)
    return [each for each in found if each.way not in declared and belongs(each)]
