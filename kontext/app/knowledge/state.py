"""Finding the state that keeps a checkout's notes and projects."""

from kontext.adapters.files import stamp
from kontext.adapters.git import directories
from kontext.adapters.git.modules import modules_folder
from kontext.adapters.sqlite.state import StateFile
from kontext.app.call import Call
from kontext.domain.inbox.state_owner import TRAIL_FILE, StateOwner, state_owner
from kontext.domain.knowledge.view import View
from kontext.domain.routing.topology import Checkout


def state_owner_of(call: Call, checkout: Checkout) -> StateOwner:
    main_worktrees: dict[str, Checkout | None] = {}
    pending = [checkout]
    for inner in pending:  # the list grows as main worktrees are found
        for each in (inner, *call.relations().enclosing(inner)):
            if each.root not in main_worktrees:
                main_worktrees[each.root] = main = _enclosed_main_worktree(call, each)
                pending += [main] if main else []
    dirs = call.probe.dirs
    modules_folders = {root: modules_folder(dirs[root]) for root in main_worktrees}
    return state_owner(call.relations(), checkout, dirs, main_worktrees, modules_folders)


def readable_state(call: Call, view: View) -> StateOwner | None:
    """The state that a read may use.

    There is none for a revision, outside the workspace, or where nothing has ever been captured.
    """
    if view.checkout is None or not view.in_workspace:
        return None
    owner = state_owner_of(call, view.checkout)
    return owner if any(_has_state(dirs.common_dir) for dirs, _ in owner.chain) else None


def submodules_with_state(call: Call, owner: StateOwner) -> list[StateOwner]:
    """The checkouts under the same owner that may have brought projects with them."""
    top = call.decide(lambda relations: relations.owner(owner.chain[-1][0].root))
    inner = call.submodule_checkouts(top) if top else []
    owners = (state_owner_of(call, each) for each in inner if _has_state(each.common_dir))
    return [each for each in owners if each.common_dir == owner.common_dir]


def _has_state(common_dir: str) -> bool:
    return StateFile(common_dir).exists or bool(stamp(f"{common_dir}/{TRAIL_FILE}"))


def _enclosed_main_worktree(call: Call, checkout: Checkout) -> Checkout | None:
    """A linked worktree's main one, if that lies inside a checkout and so may be a submodule."""
    dirs = call.probe.dirs[checkout.root]
    main = directories.checkout_of(dirs.common_dir) if dirs.is_linked else None
    if main is None or not directories.is_enclosed(main.root):
        return None
    return call.decide(lambda relations: relations.owner(main.root))
