"""How a checkout is set up: its hosts' files, its git hooks, and whether git ignores its store."""

from collections.abc import Callable
from functools import partial
from shlex import quote

from returns.result import Failure, Result

from kontext.adapters import programs
from kontext.adapters.files import WorkingTree, stamp
from kontext.adapters.git.hooks import HooksFolder
from kontext.app.call import Call
from kontext.domain.git_hooks.checkout_hooks import CheckoutHooks, scripts_folder
from kontext.domain.git_hooks.installation import MANAGERS
from kontext.domain.hosts import config_edits
from kontext.domain.hosts.config_edits import Merge
from kontext.domain.hosts.connections import FileEdit, HostFile, rejection
from kontext.domain.hosts.hook_edits import with_hooks
from kontext.domain.hosts.hosts import Host, Laxity
from kontext.domain.hosts.server_command import Presence
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.file_errors import FileError
from kontext.domain.knowledge.settings import Settings
from kontext.domain.refusals import Refusal
from kontext.domain.results import is_successful
from kontext.domain.routing import paths
from kontext.domain.routing.topology import Checkout
from kontext.domain.setup import reasons


def can_run(call: Call, checkout: Checkout, program: str) -> bool:
    return programs.can_run(program, checkout.root, call.session.environment)


def _find_program(call: Call, checkout: Checkout, program: str) -> Presence:
    if can_run(call, checkout, program):
        return "runs"
    place = program if program.startswith("/") else f"{checkout.root}/{program}"
    return "cannot_run" if "/" in program and stamp(place) else "absent"


def host_files(
    call: Call, checkout: Checkout, host: Host, *, hooks: bool, in_turn: bool = False
) -> list[HostFile]:
    """The server's file, then the hooks' file if that is asked for and the host has one.

    With `in_turn`, where the two are one file, its second edit builds on the first.
    """
    tree = WorkingTree(checkout.root)

    def plan(
        file: str,
        merge: Callable[[str], Result[Merge, str]],
        rejects: Laxity,
        earlier: FileEdit | None = None,
    ) -> HostFile:
        # AGENTS.md is often a link to CLAUDE.md.
        [found] = call.locate([paths.join(checkout.root, file)], None, exact=True)
        real = found.path if found.basis == "contained" and found.checkout == checkout else file
        read = tree.read(real)
        if not is_successful(read) and read.failure() is not FileError.ABSENT:
            return HostFile(file, Failure(read.failure()))
        before = read.value_or(None)
        data = earlier.after if earlier and earlier.file == real else before or b""
        edit = config_edits.merge_bytes(data, merge).map(lambda it: FileEdit(real, before, *it))
        is_parsed = host.servers_key and is_successful(edit)
        return HostFile(file, edit, rejection(data, rejects) if is_parsed else None)

    with_server = partial(config_edits.with_server, host, partial(_find_program, call, checkout))
    present = [file for file in host.files if tree.stamp(file)] or host.files[-1:]
    # Of a host's alternative files, the one that has kontext, else the first that exists.
    planned = (plan(file, with_server, host.rejects) for file in present)
    server = max(planned, key=lambda each: each.has_kontext)
    if not (hooks and host.hooks):
        return [server]
    earlier = server.edit.value_or(None) if in_turn else None
    return [
        server,
        plan(host.hooks.file, partial(with_hooks, host.hooks), host.hooks.rejects, earlier),
    ]


def git_hooks_of(call: Call, checkout: Checkout) -> CheckoutHooks:
    folder, tree = HooksFolder(call.repository(checkout).git), WorkingTree(checkout.root)
    hooks_path = folder.configured()
    scripts = scripts_folder(hooks_path or folder.link_target())
    settings = {
        manager.name: data
        for manager in MANAGERS
        for file in reversed(manager.files)  # so that the first that exists wins
        if (data := tree.read(file).value_or(None)) is not None
    }
    slots = folder.slots(scripts)
    return CheckoutHooks(checkout.root, hooks_path, scripts, slots, folder.slots(), settings)


def ignored_store(call: Call, checkout: Checkout, settings: Settings) -> Refusal | None:
    probe = f"{layout.default_folder(settings, 'learning')}/entry.md"
    # git refuses to say anything about a path behind a symlink.
    if WorkingTree(checkout.root).read(probe) == Failure(FileError.IS_LINK):
        return None
    if not call.repository(checkout).is_ignored(probe):
        return None
    return reasons.STORE_IGNORED(folder=settings.store_dir, probe=quote(probe))
