"""Running the git program, in a way that a repository cannot turn into running its own code."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from kontext.adapters.errors import Cancelled, MachineError, can_be_cancelled, stop_if_cancelled
from kontext.domain import reasons
from kontext.domain.git_version import parse_git_version
from kontext.domain.refusals import is_successful
from kontext.domain.routing.git_dirs import GitDirs, explain_defect

if TYPE_CHECKING:
    from subprocess import Popen

_SECONDS = 120
_POLL_SECONDS = 0.05
_SETTINGS = (
    "core.fsmonitor=",  # before git 2.36, `false` would name a program to run
    "core.quotePath=false",
    "color.ui=never",
    "diff.relative=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
    "safe.bareRepository=explicit",
    "submodule.recurse=false",
)
_FIXED = {
    "GIT_ALLOW_PROTOCOL": "none",  # this and the next stop a partial clone from fetching
    "GIT_NO_LAZY_FETCH": "1",
    # With this and the next, an id always means one content and one history, and can be cached.
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": "",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# Inside a hook, the other GIT_* variables describe the committing repository, not this one.
_INHERITED = ("GIT_CONFIG_", "GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_EXEC_PATH", "GIT_TEST_")
# When one of these fails, the refusal carries the git directory, which may be read-only.
_WRITING_COMMANDS = (
    "hash-object",
    "read-tree",
    "submodule",
    "update-index",
    "update-ref",
    "worktree",
)
_versions: dict[str | None, tuple[int, int]] = {}  # of the git that each value of PATH leads to


class GitKilled(MachineError):
    """A signal ended git, so it may have left its lock files."""


def split_paths(output: bytes) -> list[str]:
    """The items of `-z` output."""
    return os.fsdecode(output).split("\0")[:-1]


def parse_name_status(items: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The old and new names in `--name-status -z` items. The old is empty but for a rename."""
    words = iter(items)
    for status in words:
        yield next(words) if status.startswith("R") else "", next(words)


def read_version(root: str, environment: Mapping[str, str]) -> tuple[int, int]:
    """Raises `MachineError` if git is too old."""
    if (path := environment.get("PATH")) not in _versions:
        said = _run(root, (), ["version"], environment)
        if not is_successful(version := parse_git_version(said.decode(errors="replace"))):
            raise MachineError(version.failure())
        _versions[path] = version.unwrap()
    return _versions[path]


def run_program(
    root: str,
    options: Sequence[str],
    arguments: Sequence[str],
    environment: Mapping[str, str],
    stdin: bytes = b"",
    ok: Collection[int] = (0,),
    outlives_us: bool = False,
    written_path: str = "",
    seconds: int = _SECONDS,
    kept_open: Sequence[int] = (),
) -> bytes:
    """Standard output. The first run in a process makes sure that git is recent enough."""
    read_version(root, environment)
    return _run(
        root,
        options,
        arguments,
        environment,
        stdin,
        ok,
        outlives_us,
        written_path,
        seconds,
        kept_open,
    )


def _run(
    root: str,
    options: Sequence[str],
    arguments: Sequence[str],
    environment: Mapping[str, str],
    stdin: bytes = b"",
    ok: Collection[int] = (0,),
    outlives_us: bool = False,
    written_path: str = "",
    seconds: int = _SECONDS,
    kept_open: Sequence[int] = (),
) -> bytes:
    import subprocess

    command = arguments[0]
    stop_if_cancelled()
    try:
        with subprocess.Popen(
            ["git", "-C", root, *options, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
            pass_fds=kept_open,
            start_new_session=outlives_us,
            restore_signals=False,  # or a file size limit would kill git with its locks held
        ) as process:
            try:
                output, errors = _communicate(process, stdin, seconds)
            finally:
                process.kill()
    except FileNotFoundError:
        raise MachineError(reasons.GIT_MISSING()) from None
    except subprocess.TimeoutExpired:
        raise MachineError(
            reasons.GIT_TOO_SLOW(command=command, seconds=seconds, root=root)
        ) from None
    except (OSError, ValueError) as error:
        raise MachineError(reasons.GIT_FAILED(command=command, root=root, cause=error)) from None
    if process.returncode in ok:
        return output
    cause = errors.decode(errors="replace").strip() or f"exit status {process.returncode}"
    if "index.lock': File exists" in cause:
        raise MachineError(reasons.INDEX_LOCKED(root=root))
    raise (GitKilled if process.returncode < 0 else MachineError)(
        reasons.GIT_FAILED(command=command, root=root, cause=cause, path=written_path)
    )


def _communicate(process: Popen[bytes], stdin: bytes, seconds: int) -> tuple[bytes, bytes]:
    """Wait for the process's output and errors, and kill it if the call is cancelled."""
    if not can_be_cancelled():
        return process.communicate(stdin, seconds)
    import contextvars
    import threading

    # `communicate` cannot be polled: once it has timed out, it sends no more of the input.
    def watch() -> None:
        try:
            while not has_ended.wait(_POLL_SECONDS):
                stop_if_cancelled()
        except Cancelled:
            process.kill()

    has_ended = threading.Event()
    threading.Thread(target=contextvars.copy_context().run, args=[watch]).start()
    try:
        return process.communicate(stdin, seconds)
    finally:
        has_ended.set()
        stop_if_cancelled()


class Git:
    seconds = _SECONDS  # that a command may take
    kept_open: Sequence[int] = ()  # the file descriptors that git inherits

    def __init__(self, dirs: GitDirs, environment: Mapping[str, str]) -> None:
        self.dirs = dirs
        self._inherited = environment

    @property
    def index_file(self) -> str:
        """In a hook of `commit -a` or of a partial commit, the index that is being committed."""
        named = self._inherited.get("GIT_INDEX_FILE")
        if named and os.path.dirname(real := os.path.realpath(named)) == self.dirs.git_dir:
            return real
        return f"{self.dirs.git_dir}/index"

    def require_repository(self) -> None:
        if self.dirs.defect:
            raise MachineError(explain_defect(self.dirs.root, self.dirs.defect))

    def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        ok: Collection[int] = (0,),
        extra: Mapping[str, str] | None = None,
        settings: Sequence[str] = (),
        outlives_us: bool = False,
    ) -> bytes:
        """Standard output. Raises `MachineError` on any exit status that is not `ok`."""
        dirs = self.dirs
        self.require_repository()
        where = ["--git-dir", dirs.git_dir] if dirs.root == dirs.git_dir else []
        options = [
            *where,
            "--no-pager",
            *(word for each in (*_SETTINGS, *settings) for word in ("-c", each)),
        ]
        environment = {**self._environment(), **(extra or {})}
        written = dirs.git_dir if arguments[0] in _WRITING_COMMANDS else ""
        return run_program(
            dirs.root,
            options,
            arguments,
            environment,
            stdin,
            ok,
            outlives_us,
            written,
            self.seconds,
            self.kept_open,
        )

    def line(self, *arguments: str) -> str | None:
        """The answer to a question that git denies with exit status 1."""
        return os.fsdecode(self.run(*arguments, ok=(0, 1))).rstrip("\n") or None

    def list_settings(self, pattern: str) -> list[str]:
        """The names of the configured settings that match."""
        asked = ("-z", "--name-only", "--get-regexp", pattern)
        return split_paths(self.run("config", *asked, ok=(0, 1)))

    def run_on_files(
        self,
        *arguments: str,
        stdin: bytes = b"",
        index_file: str = "",
        filters: Sequence[str] | None = None,
        settings: Sequence[str] = (),
    ) -> bytes:
        """Run a command that reads the working tree, with every configured filter switched off.

        Any command that writes an index is one, since git then rereads the files that are recent.
        `filters` are the names of their settings, if those are known already.
        """
        names = self.list_settings(r"^filter\.") if filters is None else filters
        extra = self.override_settings(dict.fromkeys(names, ""))
        extra["GIT_INDEX_FILE"] = index_file or self.index_file
        return self.run(*arguments, stdin=stdin, extra=extra, settings=settings)

    def override_settings(self, settings: Mapping[str, str]) -> dict[str, str]:
        """The environment that sets these, since `-c` cannot spell a key with `=` in it."""
        given = self._inherited.get("GIT_CONFIG_COUNT", "")
        first = int(given) if given.isdecimal() else 0
        extra = {"GIT_CONFIG_COUNT": str(first + len(settings))}
        for number, (key, value) in enumerate(settings.items(), first):
            extra |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return extra

    def _environment(self) -> dict[str, str]:
        kept = {
            name: value
            for name, value in self._inherited.items()
            if not name.startswith("GIT_") or name.startswith(_INHERITED)
        }
        return kept | _FIXED | {"GIT_WORK_TREE": self.dirs.root, "GIT_INDEX_FILE": self.index_file}
