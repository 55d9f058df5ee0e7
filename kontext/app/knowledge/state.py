"""Finding the state that keeps a checkout's notes and projects."""

from kontext.adapters.disk.files import read_stamp
from kontext.adapters.git import directories
from kontext.adapters.git.directories import locate_modules_folder
from kontext.app.call import Call
from kontext.domain.inbox.state_owner import STATE_FILE, TRAIL_FILE, StateOwner, choose_state_owner
from kontext.domain.knowledge.snapshot import View
from kontext.domain.routing.topology import Checkout


def find_state_owner(call: Call, checkout: Checkout) -> StateOwner:
    main_worktrees: dict[str, Checkout | None] = {}
    pending = [checkout]
    for inner in pending:  # the list grows as main worktrees are found
        for each in (inner, *call.relations().enclosing(inner)):
            if each.root not in main_worktrees:
                main_worktrees[each.root] = main = _find_enclosed_main_worktree(call, each)
                pending += [main] if main else []
    dirs = call.probe.dirs
    modules_folders = {root: locate_modules_folder(dirs[root]) for root in main_worktrees}
    return choose_state_owner(call.relations(), checkout, dirs, main_worktrees, modules_folders)


def find_readable_state(call: Call, view: View) -> StateOwner | None:
    """The state that a read may use.

    There is none for a revision, outside the workspace, or where nothing has ever been captured.
    """
    if view.checkout is None or not view.in_workspace:
        return None
    owner = find_state_owner(call, view.checkout)
    return owner if any(_has_state(dirs.common_dir) for dirs, _ in owner.chain) else None


def find_submodules_with_state(call: Call, owner: StateOwner) -> list[StateOwner]:
    """The checkouts under the same owner that may have brought projects with them."""
    top = call.decide(lambda relations: relations.owner(owner.chain[-1][0].root))
    inner = call.submodule_checkouts(top) if top else []
    owners = (find_state_owner(call, each) for each in inner if _has_state(each.common_dir))
    return [each for each in owners if each.common_dir == owner.common_dir]


def _has_state(common_dir: str) -> bool:
    return any(read_stamp(f"{common_dir}/{file}") for file in (STATE_FILE, TRAIL_FILE))


def _find_enclosed_main_worktree(call: Call, checkout: Checkout) -> Checkout | None:
    """A linked worktree's main one, if that lies inside a checkout and so may be a submodule."""
    dirs = call.probe.dirs[checkout.root]
    main = directories.find_checkout_using(dirs.common_dir) if dirs.is_linked else None
    if main is None or not directories.is_enclosed(main.root):
        return None
    return call.decide(lambda relations: relations.owner(main.root))
