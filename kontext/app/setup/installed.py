"""How a checkout is set up: its hosts' files, its git hooks, and whether git ignores its store."""

from shlex import quote

from returns.result import Failure

from kontext.adapters.disk import permissions
from kontext.adapters.disk.files import WorkingTree, read_stamp
from kontext.adapters.git.hooks import HooksFolder
from kontext.app.call import Call
from kontext.domain.git_hooks.installation import MANAGERS, CheckoutHooks, find_scripts_folder
from kontext.domain.hosts.connections import FoundFile, HostFile, plan_hooks_file, plan_server_file
from kontext.domain.hosts.host import Host
from kontext.domain.hosts.server_edits import Presence, find_server_program
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.file_gate import FileError
from kontext.domain.knowledge.settings import Settings
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing import paths
from kontext.domain.routing.topology import Checkout
from kontext.domain.setup import first_store
from kontext.domain.text import decode


def can_run(call: Call, root: str, program: str) -> bool:
    return permissions.can_run(program, root, call.session.environment)


def _find_program(call: Call, root: str, program: str) -> Presence:
    if can_run(call, root, program):
        return "runs"
    place = program if program.startswith("/") else f"{root}/{program}"
    return "cannot_run" if "/" in program and read_stamp(place) else "absent"


def plan_host_files(
    call: Call, root: str, host: Host, *, hooks: bool, in_turn: bool = False
) -> list[HostFile]:
    """The server's file, then the hooks' file if that is asked for and the host has one.

    With `in_turn`, where the two are one file, its second edit builds on the first.
    """
    tree = WorkingTree(root)
    present = [file for file in host.files if tree.stamp(file)] or host.files[-1:]
    planned = (_plan_server(call, root, host, file) for file in present)
    # Of a host's alternative files, take the one that has kontext, or else the first.
    server = max(planned, key=lambda each: each.has_kontext)
    if not (hooks and host.hooks):
        return [server]
    found = _read_host_file(call, root, host.hooks.file)
    earlier = server.edit.value_or(None) if in_turn else None
    return [server, plan_hooks_file(host.hooks, found, earlier)]


def _plan_server(call: Call, root: str, host: Host, file: str) -> HostFile:
    found = _read_host_file(call, root, file)
    program = find_server_program(host, decode(found.data or b"") or "")
    presence = _find_program(call, root, program) if program else "absent"
    return plan_server_file(host, found, presence)


def _read_host_file(call: Call, root: str, file: str) -> FoundFile:
    # A link within the checkout is followed, since AGENTS.md often leads to another rules file.
    [found] = call.locate([paths.join(root, file)], None, exact=True)
    is_inside = found.basis == "contained" and found.checkout and found.checkout.root == root
    target = found.path if is_inside else file
    read = WorkingTree(root).read(target)
    return FoundFile(file, target, read.unwrap() if is_successful(read) else read.failure())


def read_git_hooks(call: Call, checkout: Checkout) -> CheckoutHooks:
    folder, tree = HooksFolder(call.repository(checkout).git), WorkingTree(checkout.root)
    hooks_path = folder.configured()
    scripts = find_scripts_folder(hooks_path or folder.link_target())
    settings = {
        manager.name: data
        for manager in MANAGERS
        for file in reversed(manager.files)  # so that the first that exists wins
        if (data := tree.read(file).value_or(None)) is not None
    }
    slots = folder.slots(scripts)
    return CheckoutHooks(checkout.root, hooks_path, scripts, slots, folder.slots(), settings)


def check_store_ignored(call: Call, checkout: Checkout, settings: Settings) -> Refusal | None:
    probe = f"{layout.get_default_folder(settings, 'learning')}/entry.md"
    # git refuses to say anything about a path behind a symlink.
    if WorkingTree(checkout.root).read(probe) == Failure(FileError.IS_LINK):
        return None
    if not call.repository(checkout).is_ignored(probe):
        return None
    return first_store.STORE_IGNORED(folder=settings.store_dir, probe=quote(probe))
