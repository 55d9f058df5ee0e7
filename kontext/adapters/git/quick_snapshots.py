"""Committing the work of many worktrees in one `git fast-import`, with no index.

It takes files as they are on the disk, whereas `git add` may convert them. So a commit made here
counts only if it has the id that an earlier, exact snapshot of the same work had.
"""

import os
import stat
from collections.abc import Iterator, Sequence
from itertools import count

from kontext.adapters.disk.files import read_small
from kontext.adapters.git.program import Git
from kontext.adapters.git.work import Work

_MOST_BYTES = 256 * 1024  # a longer file is cut short, and its commit then does not count
_SETTINGS = ("fastimport.unpackLimit=0", "pack.compression=0")


def import_works(scratch: Git, works: Sequence[Work], signer: str, message: str) -> list[str]:
    """Each work's commit. `scratch` is a repository that borrows all of their objects."""
    script, marks = list[bytes](), count(1)

    def add_commit(work: Work) -> str:
        inner = {path: add_commit(it) for path, it in work.submodules.items()}
        changes = [
            b"M 160000 %b %b\n" % (commit.encode(), _quote(path))
            for path, commit in inner.items()
            if commit != work.submodules[path].head or path in work.edited
        ]
        changes += _write_files(work.git.dirs.root, [it for it in work.edited if it not in inner])
        if not changes:
            return work.head or ""
        mark = next(marks)
        header = f"commit refs/work\nmark :{mark}\ncommitter {signer}\n"
        said = f"data {len(message) + 1}\n{message}\nfrom {work.head}\n"
        script.extend([(header + said).encode(), *changes, b"\n"])
        return f":{mark}"

    tops = [add_commit(work) for work in works]
    script += (f"get-mark {top}\n".encode() for top in tops if top.startswith(":"))
    output = scratch.run(
        "fast-import", "--quiet", "--force", stdin=b"".join(script), settings=_SETTINGS
    )
    made = iter(output.decode().split())
    return [next(made) if top.startswith(":") else top for top in tops]


def _write_files(root: str, paths: Sequence[str]) -> Iterator[bytes]:
    yield from (b"D %b\n" % _quote(path) for path in paths)
    for path in paths:
        if os.path.islink(place := f"{root}/{path}"):
            mode, data = 0o120000, os.fsencode(os.readlink(place))
        elif os.path.isfile(place):
            mode = 0o100755 if os.stat(place).st_mode & stat.S_IXUSR else 0o100644
            data = read_small(place, _MOST_BYTES) or b""
        else:
            continue
        yield b"M %o inline %b\ndata %d\n%b\n" % (mode, _quote(path), len(data), data)


def _quote(path: str) -> bytes:
    return b'"%b"' % b"".join(b"\\%03o" % byte for byte in os.fsencode(path))
