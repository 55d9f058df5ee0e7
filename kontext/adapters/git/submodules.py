"""Checking out a worktree's submodules from the repositories that the clone already has.

Each gets a repository of its own, a local clone whose objects are hard links. A worktree of the
original would be a trap: one `git submodule update` there rewrites the original's `core.worktree`.
"""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from kontext.adapters.disk.spelling import list_names, resolve_real_path
from kontext.adapters.disk.writing import write_file
from kontext.adapters.errors import MachineError, report_os_errors
from kontext.adapters.git import directories
from kontext.adapters.git.checkouts import contains, find_checkout_on, find_operation, move_head
from kontext.adapters.git.program import GitKilled, split_paths
from kontext.adapters.git.worktrees import NO_HOOKS, PlainGit, list_local_branches
from kontext.domain.routing import paths
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.worktrees.naming import find_clashing_branch

_LOCAL_ONLY = {"GIT_ALLOW_PROTOCOL": "file"}
_TRANSFER = (
    *NO_HOOKS,
    "protocol.file.allow=always",
    "protocol.version=2",  # which lets a commit be asked for by its id
    "fetch.unpackLimit=1",  # a pack arrives whole, so a kill leaves no commit without its files
)
_FILLING_FILE = "kontext-filling"  # in a git directory whose first checkout has not ended
_SOURCE = "kontext-source"
# These settings describe one repository and its working tree, so a copy must have its own.
_OWN_SETTING = re.compile(
    r"core\.(repositoryformatversion|bare|worktree|sparsecheckout\w*)$"
    r"|(extensions|branch|include|includeif|index)\."
)


class Pinned(NamedTuple):
    name: str
    path: str
    pin: str


class MissingPin(NamedTuple):
    root: str
    pin: str
    is_used: bool  # another checkout of the clone has this submodule checked out


def list_pinned(git: PlainGit, commit: str | None = None) -> list[Pinned]:
    """The submodules that are both declared and pinned, in a commit or else in the index."""
    if commit is None and not os.path.lexists(f"{git.dirs.root}/.gitmodules"):
        return []
    source = ("--blob", f"{commit}:.gitmodules") if commit else ("--file", ".gitmodules")
    asked = ("-z", "--no-includes", *source, "--get-regexp", r"^submodule\..*\.path$")
    names = {}
    for row in split_paths(git.run("config", *asked, ok=(0, 1, 128))):
        key, _, declared = row.partition("\n")
        name = key.removeprefix("submodule.").removesuffix(".path")
        if (path := paths.parse_repo_path(declared)) and paths.parse_repo_path(name):
            names[str(path)] = name
    listing = ("ls-tree", "-z", "-r", commit) if commit else ("ls-files", "-z", "--stage")
    literal = {"GIT_LITERAL_PATHSPECS": "1"}
    rows = split_paths(git.run(*listing, "--", *names, extra=literal)) if names else []
    found = {}
    for details, _, place in (row.partition("\t") for row in rows):
        if details.startswith("160000") and place in names:
            found[place] = Pinned(names[place], place, details.split()[2 if commit else 1])
    return list(found.values())


def open_submodule(parent: PlainGit, pinned: Pinned) -> PlainGit | None:
    """None unless it is checked out."""
    root = f"{parent.dirs.root}/{pinned.path}"
    return parent.open_at(root) if resolve_real_path(root) == root else None


def walk_checkouts(git: PlainGit) -> Iterator[PlainGit]:
    """A checkout, and then its submodules that are checked out, at any depth."""
    yield git
    for pinned in list_pinned(git):
        if inner := open_submodule(git, pinned):
            yield from walk_checkouts(inner)


def find_left_checkout(parent: PlainGit, pinned: Pinned) -> PlainGit | None:
    """A submodule's checkout at an earlier path, where a merge that moves it leaves it."""
    dirs = directories.find_checkout_using(
        f"{directories.locate_modules_folder(parent.dirs)}/{pinned.name}"
    )
    return parent.open(dirs) if dirs and paths.is_within(dirs.root, parent.dirs.root) else None


def is_vacated(parent: PlainGit, path: str) -> bool:
    """Whether the index has nothing at a path or beneath it."""
    return not parent.run("ls-files", "--", path, extra={"GIT_LITERAL_PATHSPECS": "1"})


def move_checkout(parent: PlainGit, pinned: Pinned) -> PlainGit | None:
    """Bring a checkout that a merge has left behind, with all that is in it, as `git mv` would.

    While it moves, its links hold at either place, so git can use whatever a kill leaves.
    """
    root, left = f"{parent.dirs.root}/{pinned.path}", find_left_checkout(parent, pinned)
    if left is None or resolve_real_path(root) != root or list_names(root):
        return None
    old = left.dirs.root
    if not is_vacated(parent, paths.strip_folder(parent.dirs.root, old)):
        return None
    linked = [
        it.dirs
        for it in walk_checkouts(left)
        if not (it.dirs.is_linked or paths.is_within(it.dirs.git_dir, old))
    ]

    def configure(dirs: GitDirs, *arguments: str) -> None:
        file = f"{dirs.git_dir}/config"
        parent.run("config", "--file", file, *arguments, ok=(0, 5), outlives_us=True)

    with report_os_errors(root):
        for dirs in linked:
            write_file(dirs.git_dir, directories.ROOT_NOTE, os.fsencode(dirs.root))
            link_checkout(dirs.root, dirs.git_dir)
            configure(dirs, "--unset", "core.worktree")
        os.renames(old, root)
        for dirs in linked:
            place = root + dirs.root.removeprefix(old)
            configure(dirs, "core.worktree", os.path.relpath(place, dirs.git_dir))
            link_checkout(place, os.path.relpath(dirs.git_dir, place))
            os.unlink(f"{dirs.git_dir}/{directories.ROOT_NOTE}")
    return parent.open_at(root)


def list_copies(parents: Iterable[GitDirs], pinned: Pinned) -> list[GitDirs]:
    """Every repository of one submodule beneath these parents, the first parent's own first."""
    found = (
        dirs
        for parent in parents
        for dirs in directories.find_submodule_repositories(
            parent._replace(git_dir=parent.common_dir), pinned.name, pinned.path
        )
    )
    return list({dirs.common_dir: _drop_working_tree(dirs) for dirs in found}.values())


def find_main_copy(parent: GitDirs, pinned: Pinned) -> GitDirs | None:
    """The repository that the main checkout of the parent's clone has for a submodule."""
    main = directories.find_checkout_using(parent.common_dir)
    root = f"{main.root}/{pinned.path}" if main else ""
    used = directories.find_checkout_at(root) if main and resolve_real_path(root) == root else None
    return used or directories.find_repository_at(f"{parent.common_dir}/modules/{pinned.name}")


def _drop_working_tree(dirs: GitDirs) -> GitDirs:
    return GitDirs(dirs.common_dir, dirs.common_dir, dirs.common_dir)


def open_bare(git: PlainGit, dirs: GitDirs) -> PlainGit:
    """A repository without its working tree. If that is gone, git stops looking for it."""
    recorded = directories.read_recorded_root(dirs.common_dir)
    if recorded and not os.path.isdir(recorded):
        file = f"{dirs.common_dir}/config"
        git.run("config", "--file", file, "--unset", "core.worktree", ok=(0, 5))
    return git.open(_drop_working_tree(dirs))


def find_holder(git: PlainGit, copies: Iterable[GitDirs], commit: str) -> PlainGit | None:
    opened = (open_bare(git, dirs) for dirs in copies)
    return next((each for each in opened if each.resolve(commit)), None)


def fetch_commits(git: PlainGit, source: GitDirs, *refspecs: str) -> None:
    """Copy commits from another repository on this disk. A refspec may begin with a bare id."""
    options = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
    git.run(
        *("fetch", *options, "--no-auto-gc", "--update-shallow", "--stdin", source.common_dir),
        stdin=os.fsencode("".join(f"{each}\n" for each in refspecs)),
        settings=_TRANSFER,
        extra=_LOCAL_ONLY,
    )


def bring_commit(git: PlainGit, copies: Iterable[GitDirs], commit: str) -> bool:
    """Fetch a commit from whichever copy has it. False if none does."""
    if git.resolve(commit):
        return True
    if holder := find_holder(git, copies, commit):
        fetch_commits(git, holder.dirs, commit)
    return holder is not None


def fill_submodules(
    git: PlainGit, branch: str, parents: Sequence[GitDirs] = (), *, adopts: bool = True
) -> Iterator[MissingPin]:
    """Check out the empty submodules at any depth, on `branch`. Yield those that cannot be.

    `parents` are all the repositories of this checkout's own project, the original first. With
    `adopts`, those that are checked out already get a branch and a sheltered repository, and
    catch up with their pins.
    """
    for pinned in list_pinned(git):
        root = f"{git.dirs.root}/{pinned.path}"
        if resolve_real_path(root) != root:
            continue
        copies = list_copies([*parents, git.dirs], pinned)
        if inner := git.open_at(root) or move_checkout(git, pinned):
            inner = _adopt_submodule(git, inner, pinned, copies, branch) if adopts else inner
        elif (inner := check_out_submodule(git, pinned, copies, branch)) is None:
            is_used = any(directories.find_checkout_using(each.git_dir) for each in copies)
            yield MissingPin(root, pinned.pin, is_used)
            continue
        yield from fill_submodules(inner, branch, copies, adopts=adopts)


def _adopt_submodule(
    parent: PlainGit, git: PlainGit, pinned: Pinned, copies: Sequence[GitDirs], branch: str
) -> PlainGit:
    embedded = f"{git.dirs.root}/.git"
    if git.dirs.git_dir == embedded and not directories.list_linked_git_dirs(embedded):
        parent.run("submodule", "--quiet", "absorbgitdirs", "--", pinned.path)
        git = parent.open_at(git.dirs.root) or git
    if find_operation(git.dirs) or (head := git.resolve("HEAD")) is None:
        return git
    if not git.read_branch():
        git.run("checkout", "--quiet", "-b", find_free_branch(git, branch), settings=NO_HOOKS)
    if (
        head != pinned.pin
        and bring_commit(git, copies, pinned.pin)
        and contains(git, pinned.pin, head)
    ):
        move_head(git, pinned.pin, NO_HOOKS)
    return git


def find_free_branch(git: PlainGit, branch: str, commit: str | None = None) -> str:
    """This name or one like it, which no branch has unless it can fast-forward to `commit`."""
    taken = list_local_branches(git)
    behind = (
        list_local_branches(git, f"--merged={commit}") if commit and git.resolve(commit) else []
    )
    flat = branch.replace("/", "-")
    return next(
        name
        for name in (branch, *(f"{flat}-{number}" for number in range(2, len(taken) + 3)))
        if (name in behind and not find_checkout_on(git, name))
        or not find_clashing_branch(name, taken)
    )


def check_out_submodule(
    parent: PlainGit, pinned: Pinned, copies: Sequence[GitDirs], branch: str | None
) -> PlainGit | None:
    """Fill an empty submodule, on a new branch or on none. None if no copy has its pin."""
    if (holder := find_holder(parent, copies, pinned.pin)) is None:
        return None
    root = f"{parent.dirs.root}/{pinned.path}"
    git_dir = f"{directories.locate_modules_folder(parent.dirs)}/{pinned.name}"
    with report_os_errors(git_dir):
        if not directories.find_repository_at(git_dir):
            clone_repository(open_bare(parent, copies[0]), git_dir)
        bare = open_bare(parent, GitDirs(git_dir, git_dir, git_dir))
        if not bare.resolve(pinned.pin):
            fetch_commits(bare, holder.dirs, pinned.pin)
        os.makedirs(root, exist_ok=True)
        bare.run("config", "core.worktree", os.path.relpath(root, git_dir))
        was_cut_short = os.path.lexists(f"{git_dir}/{_FILLING_FILE}")
        write_file(git_dir, _FILLING_FILE, b"")
        # An index that is there describes files that are not.
        for stale in ("index", *(("index.lock", "HEAD.lock") if was_cut_short else ())):
            with suppress(FileNotFoundError):
                os.unlink(f"{git_dir}/{stale}")
        on = ("-b", find_free_branch(bare, branch)) if branch else ("--detach",)
        try:
            care = "--force" if was_cut_short else "--no-overwrite-ignore"
            bare.run("checkout", "--quiet", care, *on, pinned.pin, settings=NO_HOOKS)
        except GitKilled:
            raise
        except MachineError:  # files of the user's may be in the way, which must never be forced
            os.unlink(f"{git_dir}/{_FILLING_FILE}")
            raise
        # Or `git submodule update` would pass it over. A linked worktree's settings are shared.
        if not (parent.dirs.is_linked or parent.line("config", f"submodule.{pinned.name}.url")):
            parent.run("submodule", "--quiet", "init", "--", pinned.path, ok=(0, 1, 128))
        # The link comes last, so that a folder that is half filled never passes for a checkout.
        link_checkout(root, os.path.relpath(git_dir, root))
        os.unlink(f"{git_dir}/{_FILLING_FILE}")
    return parent.open_at(root)


def link_checkout(root: str, git_dir: str) -> None:
    """Write the `.git` file of a working tree, whole or not at all."""
    draft = f"{root}/.git.kontext-draft"
    with open(draft, "wb") as link:
        link.write(os.fsencode(f"gitdir: {git_dir}\n"))
    os.rename(draft, f"{root}/.git")


def clone_repository(original: PlainGit, git_dir: str, *, is_lasting: bool = False) -> None:
    """Make a repository with the original's objects, remotes, settings and hooks.

    It shares the original's hooks and large files, unless it `is_lasting` and may outlive them.
    """
    source, draft = original.dirs.common_dir, f"{git_dir}.kontext-draft"
    shutil.rmtree(draft, ignore_errors=True)
    rows = split_paths(original.run("config", "-z", "--local", "--includes", "--list"))
    settings = [
        row.replace("\n", "=", 1) for row in rows if not _OWN_SETTING.match(row.split("\n")[0])
    ]
    if os.path.isdir(f"{source}/lfs") and not is_lasting:
        settings.insert(0, f"lfs.storage={source}/lfs")
    original.run(
        *("clone", "--quiet", "--no-checkout", "--template=", f"--origin={_SOURCE}"),
        *(f"--config={each}" for each in settings),
        *("--", source, draft),
        settings=_TRANSFER,
        extra=_LOCAL_ONLY,
    )
    new = original.open(GitDirs(draft, f"{draft}/.git", f"{draft}/.git"))
    new.run("remote", "remove", _SOURCE, settings=NO_HOOKS)
    _copy_remote_branches(original, new)
    skipped = shutil.ignore_patterns("sparse-checkout", "refs")
    for name in ("info", "hooks", "lfs") if is_lasting else ("info",):
        if os.path.isdir(f"{source}/{name}"):
            kept = f"{draft}/.git/{name}"
            shutil.copytree(f"{source}/{name}", kept, True, skipped, dirs_exist_ok=True)
    if os.path.isdir(hooks := resolve_real_path(f"{source}/hooks")) and not is_lasting:
        os.symlink(os.path.relpath(hooks, git_dir), f"{draft}/.git/hooks")
    os.rename(f"{draft}/.git", git_dir)
    os.rmdir(draft)


def _copy_remote_branches(original: PlainGit, new: PlainGit) -> None:
    listed = original.run(
        "for-each-ref", "--format=%(refname) %(objectname) %(symref)", "refs/remotes"
    )
    refs = [line.split(" ") for line in os.fsdecode(listed).split("\n") if line]
    # A shallow original is cloned by its local branches alone, so the rest may not have come.
    if refs and directories.is_shallow(original.dirs):
        fetch_commits(new, original.dirs, *{commit for _, commit, _ in refs})
    updates = "".join(f"update {ref} {commit}\n" for ref, commit, named in refs if not named)
    new.run("update-ref", "--stdin", stdin=os.fsencode(updates), settings=NO_HOOKS)
    for ref, _, named in refs:
        if named:
            new.run("symbolic-ref", ref, named, settings=NO_HOOKS)
