"""Who last changed which lines. libgit2's blame is far slower, and wrong in partial clones."""

import re
from collections.abc import Sequence

from kontext.adapters.errors import MachineError
from kontext.adapters.git.program import Git
from kontext.domain.routing.path_arguments import Lines
from kontext.domain.search.edited_lines import Unchanged

_HUNK = re.compile(rb"^([0-9a-f]{40,64}) (\d+) (\d+) (\d+)$", re.MULTILINE)


def blame(
    git: Git,
    path: str,
    lines: Lines | None,
    commit: str | None,
    ignored: Sequence[str],
    *,
    obey_settings: bool,
) -> dict[str | None, list[Lines]]:
    """The line ranges that each commit last changed. Uncommitted lines are under the key None."""
    options = ["--incremental", "--no-textconv"]
    options += [] if obey_settings else ["--no-ignore-revs-file"]
    # They are passed as a file, since `--ignore-rev` fails on a commit that the clone lacks.
    options += ["--ignore-revs-file=/dev/stdin"] if ignored else []
    options += ["-L", f"{lines[0]},{lines[1]}"] if lines else []
    options += [*([commit] if commit else []), "--", path]
    try:
        output = git.run_on_files("blame", *options, stdin="\n".join(ignored).encode())
    except MachineError as error:
        if obey_settings and "object name" in str(error):  # `blame.ignoreRevsFile` is unreadable
            return blame(git, path, lines, commit, ignored, obey_settings=False)
        raise
    hunks = sorted(
        (int(first), int(n), found.decode()) for found, _, first, n in _HUNK.findall(output)
    )
    ranges: dict[str | None, list[Lines]] = {}
    for first, count, found in hunks:
        held = ranges.setdefault(found if found.strip("0") else None, [])
        start = held.pop()[0] if held and held[-1][1] == first - 1 else first
        held.append((start, first + count - 1))
    return ranges


def unchanged_runs(git: Git, head: str, path: str) -> list[Unchanged]:
    """The lines of a working file that `head` has too, under that name or before a rename."""
    options = ("--incremental", "--no-textconv", "--no-ignore-revs-file", f"^{head}")
    hunks = _HUNK.findall(git.run_on_files("blame", *options, "--", path))
    return [Unchanged(*map(int, numbers)) for found, *numbers in hunks if found.strip(b"0")]
