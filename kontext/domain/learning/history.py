"""The leads in a repository's history, and whether the change behind each is still there."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from kontext.domain.history import messages
from kontext.domain.history.commit import Commit
from kontext.domain.history.lineage import find_originals
from kontext.domain.knowledge.file_gate import check_off_limits
from kontext.domain.knowledge.layout import is_foreign
from kontext.domain.learning import lessons
from kontext.domain.learning.dependencies import DependencySwap
from kontext.domain.learning.leads import FoundLead, make_lead_id
from kontext.domain.links.source_files import is_about_the_past, is_own_code, is_prose, is_test
from kontext.domain.routing.paths import basename
from kontext.domain.secrets.redaction import redact

_MOST_FILES = 40  # a commit that changes more is about none of them
_HALF_LIFE_YEARS = 9
_FEWEST_FIXES, _FIXES_QUOTED = 3, 5
_YEARS_OF_FIXES = 2  # older ones count only if their message explains them
_TOOLING = r"^\.|^(?:ci|docs?|examples?|benchmarks?)/|(?:^|/)(?:fixtures|testdata)/"
_RELEASE_NOTE = re.compile(
    r"/(?:CHANGES|changes|changelog(?:\.d)?|\.changeset|newsfragments|releasenotes/notes"
    r"|changelogs/(?:fragments|unreleased))/(?!.*\b(?:docs?|contrib|packaging|feature)\b)[^/.][^/]*$"
)
_ONCE_MORE = re.compile(
    r"^\[?re-?(?:apply|land|do)\b\]?|,? \(?(?:again|(?:take|attempt|try) (?:\d|two)|v\d)\)?$"
)
_REASONS = {
    "revert": "A change was reverted, and the commit says why.",
    "fix": "A fix that explains its cause.",
    "choice": "A choice, or a change with its reason.",
}


_SHORTEST_DISTINCTIVE = 12  # characters; shorter lines recur by chance
_MOSTLY = 4  # a change is a removal if it removes this many times the lines that it adds
_LEAST_SHARE = 0.25
_FEWEST_JUDGED, _SMALL_CHANGE = 2, 15  # lines
_FORMATTING = str.maketrans("", "", " \t\r\n\"',;")


class Past(NamedTuple):
    """The commits that may teach something, and what has become of their files."""

    commits: Sequence[Commit]  # the newest first
    today: str  # the date of the newest commit, so that a quiet repository does not age
    names_now: Mapping[str, str]  # of every file that is still there, by any name that it has had


class Survival(NamedTuple):
    changed: int  # lines
    surviving: int


def find_latest_date(commits: Sequence[Commit]) -> str:
    """The latest date of the newest few, since a commit may be written long before it lands."""
    return max((commit.date for commit in commits[:20]), default="")


def select_promising_commits(commits: Sequence[Commit], manifests: set[str]) -> list[Commit]:
    """People's own commits that may teach something: each change once, and none that was undone."""
    since = _subtract_years(find_latest_date(commits), _YEARS_OF_FIXES)
    recent = {file for commit in commits if commit.date >= since for file in commit.files}
    telling = manifests.union(filter(is_release_note, recent))
    found = [
        commit
        for commit in commits
        if not telling.isdisjoint(commit.files)
        or (commit.date >= since and lessons.is_fix(commit.message))
        or lessons.may_teach(commit.message)
        if not lessons.is_routine(commit.message)
        if not messages.is_by_bot(commit.author, commit.message)
    ]
    # A rebase or an import changes when commits landed, so the authors' times are compared.
    original = find_originals([c._replace(landed=c.written) for c in reversed(found)])
    undone = _find_undone(found, original) | _find_overruled_reverts(commits)
    return [each for each in found if original[each.id] == each.id and each.id not in undone]


def _find_undone(commits: Sequence[Commit], original: Mapping[str, str]) -> set[str]:
    """What was reverted. A revert of a revert teaches nothing, and brings the first change back."""
    by_prefix = {commit.id[:7]: commit for commit in commits}
    undone: set[str] = set()
    for commit in commits:
        named = () if commit.id in undone else messages.find_reverted_commits(commit.message)
        for target in filter(None, (by_prefix.get(id[:7]) for id in named)):
            undone |= {target.id, original[target.id]}
            if messages.find_reverted_commits(target.message):
                undone.add(commit.id)
    return undone


def _find_overruled_reverts(newest_first: Sequence[Commit]) -> set[str]:
    """The reverts of a change that a later commit made again, under the same subject."""
    made, overruled = dict[str, set[str]](), set()
    for commit in newest_first:
        reverted = messages.find_reverted_subject(commit.message)
        if not (reverted and messages.is_revert(commit.message)):
            made.setdefault(_normalize_subject(commit.message), set()).update(commit.files)
        elif not made.get(_normalize_subject(reverted), set()).isdisjoint(commit.files):
            overruled.add(commit.id)
    return overruled


def _normalize_subject(message: str) -> str:
    subject = messages.read_plain_subject(messages.read_subject(message).replace('"', "")).lower()
    return _ONCE_MORE.sub("", subject).strip(" .:")


def is_changelog(path: str) -> bool:
    """A source file is not a changelog, even if it is called `history.py` or lies in `news/`."""
    is_source = re.fullmatch(r"\D.*\.(?!ya?ml|json|xml|toml)\w{1,5}", basename(path))
    return is_about_the_past(path) and (is_prose(path) or not is_source)


def is_release_note(path: str) -> bool:
    """One change's own file in a folder of them, as Towncrier, Changesets and Reno keep them."""
    return _RELEASE_NOTE.search(f"/{path}") is not None


def find_release_note(commit: Commit) -> str | None:
    """The note that came with a change. A release touches many, and a mere edit nothing else."""
    notes = list(filter(is_release_note, commit.files[:_MOST_FILES]))
    return notes[0] if 0 < len(notes) < min(len(commit.files), 4) else None


def list_lost_files(commits: Sequence[Commit], tracked: set[str]) -> set[str]:
    """The files that are gone, and matter enough to look for under a new name."""
    files = {
        file for commit in commits if len(commit.files) <= _MOST_FILES for file in commit.files
    }
    return {
        file for file in files - tracked if not is_release_note(file) and _weigh_file(file) >= 0.5
    }


def find_lesson_leads(
    past: Past, swaps: Mapping[str, tuple[DependencySwap, Sequence[str]]], notes: Mapping[str, str]
) -> Iterator[FoundLead]:
    """By commit: `swaps` has a swap that still stands and its manifests, `notes` a release note."""
    worth = cache(_weigh_file)
    for commit in past.commits:
        swap, manifests = swaps.get(commit.id, (None, ()))
        if not swap and len(commit.files) > _MOST_FILES:
            continue
        lesson = lessons.find_lesson(commit.message) if lessons.may_teach(commit.message) else None
        noted = lessons.find_lesson_in_note(notes[commit.id]) if commit.id in notes else None
        if swap:
            weight = 2.5 if swap.is_named_in(commit.message) else 1.25
            weight += lesson.weight / 2 if lesson else 0
            reason = f"A dependency was swapped: {', '.join(swap.old)} for {', '.join(swap.new)}."
            quote = lessons.choose_quote(commit.message)
        elif noted and noted.weight > (lesson.weight if lesson else 0):
            weight, quote = noted.weight, noted.quote
            reason = f"Its release note, {find_release_note(commit)}, explains a cause."
        elif lesson:
            weight, reason, quote = lesson.weight, _REASONS[lesson.kind], lesson.quote
        else:
            continue
        # Judged by the files that it had: a test that outlives its code does not keep a lead.
        best = max(map(worth, commit.files), default=0)
        main = [file for file in commit.files if worth(file) == best > 0]
        living = [past.names_now[file] for file in main if file in past.names_now]
        if swap:
            living, best = [*manifests, *living], max(best, 0.7)
        if living:
            # Scanning for secrets is slow, so it waits until the message is known to be a lead.
            safe, secrets = redact(commit.message)
            if secrets and not (noted and quote == noted.quote):
                quote = lessons.choose_quote(safe)
            focus = 1 if swap else min(1, (3 / len(main)) ** 0.3)
            yield FoundLead(
                make_lead_id("history", commit.id),
                weight * best * focus * _weigh_age(commit.date, past.today),
                reason,
                quote,
                list(dict.fromkeys(living)),
                messages.read_plain_subject(commit.message),
                commit.date,
                [commit.id],
                then=() if swap else [(past.names_now[f], f) for f in main if f in past.names_now],
            )


def find_often_fixed_files(past: Past, has_entry: Callable[[str], bool]) -> Iterator[FoundLead]:
    """Files that are fixed again and again. They state no lesson, so they come after those."""
    since = _subtract_years(past.today, _YEARS_OF_FIXES)
    fixes: dict[str, list[Commit]] = {}
    for commit in past.commits:
        if commit.date >= since and lessons.is_fix_of_behaviour(commit.message):
            for file in _find_current_names(commit.files if len(commit.files) <= 10 else (), past):
                fixes.setdefault(file, []).append(commit)
    often_fixed = [
        (file, commits)
        for file, commits in sorted(fixes.items(), key=lambda each: (-len(each[1]), each[0]))
        if len(commits) >= _FEWEST_FIXES and _weigh_file(file) == 1
        if not file.endswith(".json")
    ]
    for rank, (file, commits) in enumerate(often_fixed):
        if not has_entry(file):
            latest = commits[:_FIXES_QUOTED]
            yield FoundLead(
                make_lead_id("history", f"fixes of {file}"),
                (3.5 - 4.5 / len(commits)) * 0.85**rank,
                f"Fixed {len(commits)} times since {commits[-1].date}, and it has no entry.",
                "\n".join(messages.read_subject(commit.message) for commit in latest),
                [file],
                f"What keeps going wrong in {file}?",
                commits[0].date,
                [commit.id for commit in latest],
            )


def _find_current_names(files: Iterable[str], past: Past) -> set[str]:
    return {past.names_now[file] for file in files if file in past.names_now}


def _weigh_file(path: str) -> float:
    """How likely a lesson about it is to matter to someone who edits the code."""
    if is_changelog(path) or is_foreign(path) or check_off_limits(path):
        return 0
    if re.search(r"(?:requirements.*|constraints.*|CMakeLists)\.txt$", path):
        return 0.5
    if not is_own_code(path):
        return 0.2 if is_prose(path) else 0
    return 0.5 if is_test(path) or re.search(_TOOLING, path) else 1


def _weigh_age(date: str, today: str) -> float:
    years = int(today[:4]) - int(date[:4]) + (int(today[5:7]) - int(date[5:7])) / 12
    return float(0.5 ** (min(max(years, 0), 30) / _HALF_LIFE_YEARS))


def _subtract_years(date: str, years: int) -> str:
    return f"{int(date[:4]) - years:04}{date[4:]}" if date else ""


def measure_survival(before: str, after: str, today: str) -> Survival:
    """Count the added lines that are still there, or for a removal, the lines that are not back."""
    old, new = set(before.split("\n")), set(after.split("\n"))
    lost, gained = _select_distinctive(old - new), _select_distinctive(new - old)
    added, removed = gained - lost, lost - gained
    today = today.translate(_FORMATTING)  # a formatter may since have wrapped a line
    if len(removed) > _MOSTLY * len(added):
        return Survival(len(removed), sum(line not in today for line in removed))
    return Survival(len(added), sum(line in today for line in added))


def apply_survival(clue: FoundLead, survivals: Mapping[str, Survival]) -> FoundLead | None:
    """The lead with only the files that still hold its change, most first. None if it is gone."""
    known = {file: survivals.get(file, Survival(0, 0)) for file in clue.paths}
    changed, surviving = (sum(it[side] for it in known.values()) for side in (0, 1))
    if clue.reason == _REASONS["revert"] and 2 * surviving < changed:
        return None  # someone has made the change again
    if changed < _FEWEST_JUDGED:
        return clue._replace(score=clue.score * (0.5 if surviving < changed else 1))
    if surviving < _LEAST_SHARE * changed:
        return None
    kept = (file for file, it in known.items() if it.surviving or not it.changed)
    # A few lines that took a paragraph to explain are the ones that someone will undo.
    worth = (0.7 + 0.3 * surviving / changed) * min(1, _SMALL_CHANGE / changed) ** 0.12
    paths = sorted(kept, key=lambda file: -known[file].surviving)
    return clue._replace(paths=paths, score=clue.score * worth)


def _select_distinctive(lines: set[str]) -> set[str]:
    bare = (line.translate(_FORMATTING) for line in lines)
    return {line for line in bare if len(line) >= _SHORTEST_DISTINCTIVE}
