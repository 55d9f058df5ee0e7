"""Deciding a capture: where it goes, how its paths are spelt there, and when it is a duplicate."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from returns.result import Failure, Result, Success

from kontext.domain.inbox import reasons
from kontext.domain.inbox.candidate import CHALLENGE, Candidate, Draft
from kontext.domain.inbox.snapshot import InboxEntry
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import anchor_path, is_exclusion
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.confinement import explain_link_out
from kontext.domain.routing.git_dirs import explain_defect
from kontext.domain.routing.path_arguments import list_interpretations, split_glob
from kontext.domain.routing.references import has_scheme
from kontext.domain.routing.relations import Relations
from kontext.domain.routing.router import Location, Router, locate_root
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import fit_line

EntryOwners = Mapping[str, Mapping[Checkout, Checkout]]
"""For each name in `supersedes` and `extends`: who owns that entry, by the checkout asked."""


class Destination(NamedTuple):
    checkout: Checkout
    paths: tuple[str, ...]
    moved: bool = False
    why_it_stayed: Refusal | None = None


def locate_patterns(router: Router, patterns: Sequence[str]) -> list[Location]:
    """Route paths that may also be patterns: `/src` may be the root's `src`."""
    return [_locate_pattern(router, pattern) for pattern in filter(str.strip, patterns)]


def _locate_pattern(router: Router, pattern: str) -> Location:
    if is_exclusion(pattern):
        return _locate_pattern(router, pattern.lstrip("!") or ".")._replace(argument=pattern)
    found = router.locate(pattern)
    if found.checkout is None and pattern.startswith("/") and router.base:
        from_root = Router(router.relations, dir=locate_root(router.base))
        fixed = split_glob(pattern)[0]
        [absolute], [relative] = router.anchored(fixed), from_root.anchored(f".{fixed}")[:1]
        if relative.overshoot <= absolute.overshoot:
            found = from_root.locate(f"{router.base.root}{pattern}")._replace(argument=pattern)
    return found


def choose_destination(
    relations: Relations, located: Sequence[Location], dir: Checkout | None
) -> Result[Destination, Refusal]:
    """Choose the checkout that owns all the paths, or else fall back on `dir` or home."""
    base = dir or relations.home
    deciding = [found for found in located if not is_exclusion(found.argument)]
    owners = {found.checkout for found in deciding}
    owner = owners.pop() if len(owners) == 1 else None
    if base is None:
        if owner is None:
            return Failure(reasons.NO_SINGLE_OWNER())
        return Success(Destination(owner, spell_patterns(relations, owner, located), moved=True))
    refusal = (
        _explain_staying_in_dir(relations, deciding, dir)
        if dir
        else _explain_staying_home(relations, deciding, owner, base)
    )
    if dir is None and refusal is None and owner not in (None, base):
        assert owner is not None
        return Success(Destination(owner, spell_patterns(relations, owner, located), moved=True))
    return Success(Destination(base, spell_patterns(relations, base, located), False, refusal))


def _explain_staying_in_dir(
    relations: Relations, located: Sequence[Location], dir: Checkout
) -> Refusal | None:
    """`dir` overrides routing, yet it is often given only to choose a worktree."""
    for found in located:
        if found.uninitialized:
            return _explain_staying_home(relations, [found], found.checkout, dir)
        lineage = relations.lineage(found.checkout) if found.checkout else []
        if any(each.parent.common_dir == dir.common_dir for each in lineage):
            return reasons.STAYED(
                root=dir.root,
                cause=f"`dir` names it, though `{found.argument}` is in a submodule",
                advice=f"To file it there, pass dir: {relations.dir_value(lineage[0].root)}",
            )
    return None


def _explain_staying_home(
    relations: Relations, located: Sequence[Location], owner: Checkout | None, home: Checkout
) -> Refusal | None:
    roots = {found.checkout.root for found in located if found.checkout} - {home.root}
    others = sorted(map(relations.dir_value, roots))
    advice = (
        f"To file it elsewhere, pass dir: {' or '.join(others)}"
        if others
        else "Check the path, or pass `dir`."
    )

    def explain(cause: str, advice: str = advice) -> Refusal:
        return reasons.STAYED(root=home.root, cause=cause, advice=advice)

    for found in located:
        path = f"`{found.argument}`"
        if found.basis == "ambiguous":
            choices = ", ".join(found.candidates)
            return explain(
                f"several submodules have {path}",
                f"Use one of {choices}, or its submodule as `dir`.",
            )
        if found.uninitialized and found.refusal:
            then = f"and then pass dir: {relations.dir_value(found.uninitialized.root)}"
            return explain(
                f"{path} is in a submodule that is not checked out", f"{found.refusal.hint} {then}"
            )
        if found.basis == "link":
            return explain(
                f"{path} leads through a link out of the workspace",
                "To file it there, pass the link's target as `dir`.",
            )
        if found.checkout is None:
            return explain(f"{path} is in no checkout")
        if defect := found.checkout._defect:
            mend = explain_defect(found.checkout.root, defect).hint
            return explain(f"{path} is in a working copy that git cannot use", mend)
        if not found.exists:
            elsewhere = advice if others else "If it is in another repository, pass that as `dir`."
            return reasons.MATCHES_NOTHING(path=path, root=home.root, advice=elsewhere)
    if located and owner is None:
        return explain("its paths have different owners")
    if owner and owner != home and not owner.has_store:
        return explain(f"{relations.dir_value(owner.root)} has no store")
    return None


def spell_patterns(
    relations: Relations, checkout: Checkout, located: Sequence[Location]
) -> tuple[str, ...]:
    """The patterns that govern the same files, as `checkout` spells them."""
    return tuple(dict.fromkeys(_spell_pattern(relations, checkout, found) for found in located))


def respell_patterns(
    relations: Relations, patterns: Sequence[str], origin: str, checkout: Checkout
) -> tuple[str, ...]:
    """The patterns of the checkout at `origin`, as another repository spells them."""
    router, spelt = Router(relations), []
    for stated in patterns:
        pattern = stated[1:] if is_exclusion(stated) else stated
        floats = "/" not in pattern and pattern != "**"
        found = router.locate(
            paths.join(origin, f"**/{pattern}" if floats else pattern.lstrip("/"))
        )
        respelt = _spell_pattern(relations, checkout, found)
        # A pattern that would lead out of the new checkout, and names nothing in the old one, was
        # written for the new one.
        is_for_here = respelt.startswith("..") and (floats or not found.exists)
        spelt.append(stated if is_for_here else stated.removesuffix(pattern) + respelt)
    return tuple(dict.fromkeys(spelt))


def _spell_pattern(relations: Relations, checkout: Checkout, found: Location) -> str:
    if is_exclusion(found.argument):
        return "!" + _spell_pattern(
            relations, checkout, found._replace(argument=found.argument[1:])
        )
    written = list_interpretations(found.argument, relations.facts.user_home)[-1]
    as_written = paths.join(written.path, written.carried).rstrip("/") or "/"
    if found.checkout is None:
        is_absolute = as_written.startswith("/")
        return paths.relative_path(checkout.root, as_written) if is_absolute else as_written
    # Another worktree has the same files under the same names.
    around = (each for each in (found.checkout, *relations.enclosing(found.checkout)))
    twin = next((each for each in around if _is_same_clone(each, checkout)), checkout)
    path = paths.relative_path(twin.root, found.place)
    is_bare = "/" not in found.argument.strip().rstrip("/")
    if (
        is_bare
        and path != "."
        and (path == as_written or (found.is_glob and twin == found.checkout))
    ):
        return as_written  # it was given as matching at any depth
    return path if path.startswith("../") or path == ".." else anchor_path(path)


def _is_same_clone(other: Checkout, checkout: Checkout) -> bool:
    if other._defect:  # git cannot say whose worktree it is, so its place decides
        return other._defect.is_of_a_worktree and paths.is_within(other.root, checkout.root)
    return other.common_dir == checkout.common_dir


def leads_out(found: Location, checkout: Checkout) -> bool:
    """Whether a candidate's pattern, routed from the checkout's root, ends outside it."""
    if ".." in re.split("[/{,}!]", found.argument):
        return True
    if found.basis == "ambiguous":
        return False
    is_inside = found.checkout is not None and paths.is_within(found.place, checkout.root)
    is_unusable = found.checkout is not None and found.checkout._defect is not None
    return found.basis == "link" or is_unusable or not is_inside


def plan_capture(
    relations: Relations,
    located: Sequence[Location],
    dir: Checkout | None,
    named: EntryOwners,
    *,
    promotes: bool,
) -> Result[Destination, Refusal]:
    for found in located:
        if found.refusal and found.refusal.code == "bad_path":
            return Failure(found.refusal)
        if found.basis == "link" and promotes:
            return Failure(explain_link_out(found.argument, found.place))
        if promotes and found.checkout and found.checkout._defect:
            return Failure(explain_defect(found.checkout.root, found.checkout._defect))
    by_paths = choose_destination(relations, located, dir)
    return by_paths.bind(lambda where: _follow_named_entries(relations, located, where, named))


def _follow_named_entries(
    relations: Relations, located: Sequence[Location], where: Destination, named: EntryOwners
) -> Result[Destination, Refusal]:
    """Keep a capture at home if it supersedes or extends one of home's entries.

    An entry can only name entries of its own repository.
    """
    home = relations.home
    for name, owners in named.items():
        # A reference means what it means from home; a bare id is first the destination's.
        asked = [home, where.checkout] if has_scheme(name) else [where.checkout, home]
        asked += [found.checkout for found in located]
        owner = next((owners[each] for each in asked if each and each in owners), where.checkout)
        if owner.common_dir == where.checkout.common_dir:
            continue
        if owner != home:
            return Failure(reasons.ELSEWHERE(name=name, dir=relations.dir_value(owner.root)))
        cause, advice = f"`{name}` is an entry here", "Pass `dir` to mean another's."
        stayed = reasons.STAYED(root=owner.root, cause=cause, advice=advice)
        return Success(Destination(owner, spell_patterns(relations, owner, located), False, stayed))
    return Success(where)


def require_active(
    knowledge: CheckoutKnowledge, entry: Entry, action: str
) -> Result[Entry, Refusal]:
    """An entry that no longer binds can be neither challenged nor confirmed."""
    if knowledge.catalog.is_active(entry):
        return Success(entry)
    status = knowledge.catalog.status(entry)
    return Failure(reasons.ALREADY_INACTIVE(ref=knowledge.ref(entry), status=status, action=action))


def plan_challenge(knowledge: CheckoutKnowledge, entry: Entry, why: str) -> Result[Draft, Refusal]:
    title = fit_line(f"{knowledge.catalog.label(entry)} no longer holds: {why}")
    draft = Draft(CHALLENGE, title, why, tuple(entry.paths), about=entry.file)
    return require_active(knowledge, entry, "challenge").map(lambda _: draft)


def reopen_if_dropped(earlier: Candidate) -> Candidate:
    """The same capture sent twice is one candidate; sent after a drop, it is open again."""
    return earlier._replace(stage="open") if earlier.stage == "dropped" else earlier


def explain_duplicate(earlier: InboxEntry) -> Refusal:
    file = earlier.candidate.file or earlier.candidate.draft.about
    return reasons.DUPLICATE(
        where="in the inbox" if earlier.status == "open" else f"written to {file}"
    )


def explain_failed_promotion(refusal: Refusal, entry: InboxEntry) -> Refusal:
    reason = reasons.KEPT_UNPROMOTED._replace(code=refusal.code)
    return reason(ref=entry.ref, cause=refusal.message, advice=refusal.hint)
