"""Looking through a worktree's uncommitted work for secrets, before any of it is staged."""

from collections.abc import Iterator
from functools import partial

from kontext.adapters.disk.files import read_small
from kontext.adapters.git import checkouts
from kontext.adapters.git.worktrees import PlainGit
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.domain.review.file_text import decode_version
from kontext.domain.routing.paths import join
from kontext.domain.worktrees.landing import Part
from kontext.domain.worktrees.leaks import explain_leak


def find_leaks(call: Call, top: PlainGit, work: Part) -> Iterator[str]:
    for part in (each for each in work.walk() if each.edited):
        git = top.open_at(join(top.dirs.root, part.path)) or top
        allowed = _list_allowed_secrets(call, git.dirs.root)
        for file, letters in checkouts.read_status(git).items():
            if "D" in letters or not checkouts.is_file(join(git.dirs.root, file)):
                continue
            is_new = letters == "??" or "A" in letters
            old = None if is_new else partial(_read_committed_text, git, file)
            new = partial(_read_saved_text, git, file)
            if leak := explain_leak(join(part.path, file), new, old, allowed):
                yield leak


def _list_allowed_secrets(call: Call, root: str) -> list[str]:
    """A submodule is also granted what its superprojects allow."""
    own = call.decide(lambda relations: relations.owner(root))
    around = [own, *(each.parent for each in call.relations().lineage(own))] if own else []
    return [it for each in around for it in read_knowledge(call, each).settings.allowed_secrets]


def _read_saved_text(git: PlainGit, file: str) -> str:
    """A binary, which may be huge, shows by its beginning."""
    is_text = decode_version(read_small(join(git.dirs.root, file)) or b"")
    return decode_version(checkouts.read_saved_file(git, file)) if is_text else ""


def _read_committed_text(git: PlainGit, file: str) -> str:
    return decode_version(checkouts.read_committed_file(git, file))
