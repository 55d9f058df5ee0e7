"""From many conversations, and the notes that hosts keep, to leads: each once, with one owner."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from typing import NamedTuple, TypeVar

from kontext.domain.knowledge.file_gate import check_off_limits
from kontext.domain.learning.conversation import Remark, make_quote, make_remark_id
from kontext.domain.learning.documents import find_blocks
from kontext.domain.learning.history import is_changelog
from kontext.domain.learning.leads import FoundLead
from kontext.domain.links.written_paths import find_written_paths
from kontext.domain.records.markdown_blocks import (
    blank_code_and_comments,
    find_front_matter,
    strip_front_matter,
)
from kontext.domain.secrets.redaction import redact

_ABOUT_THE_PERSON = re.compile(r"(?m)^\s*type: *[\"']?user\b")
_INDEX_LINE = re.compile(r"\W*\[[^\]]*\]\([^)]*\.md\)")
_FEWEST_WORDS = 4


T = TypeVar("T")

_MOST_KEPT = 1000


class _RepeatedRemark(NamedTuple):
    remark: Remark  # as it was last said
    host: str
    times: int

    @property
    def score(self) -> float:
        """What had to be said again is the more worth recording."""
        return self.remark.score + min(self.times - 1, 3) * 0.75

    @property
    def reason(self) -> str:
        where = f", in {self.host}" if self.host else ""
        return self.remark.reason + where + (f", {self.times} times." if self.times > 1 else ".")


def find_memory_remarks(host: str, text: str, folder: str, date: str) -> Iterator[Remark]:
    """A file with front matter holds one note; any other has one in each paragraph or item."""
    text = redact(text)[0]
    if front := find_front_matter(text):
        notes = [] if _ABOUT_THE_PERSON.search(front.text) else [strip_front_matter(text)]
    else:
        lines = text.split("\n")
        notes = [
            "\n".join(lines[first:end])
            for _, first, end in find_blocks(blank_code_and_comments(lines))
        ]
    for note in notes:
        if len(note.split()) >= _FEWEST_WORDS and not _INDEX_LINE.match(note):
            quote = make_quote(note.strip())
            reason = f"{host} keeps this in its private memory"
            yield Remark(
                make_remark_id(quote),
                4.0,
                reason,
                quote,
                date,
                folder,
                [*find_written_paths(quote)],
            )


def merge_remarks(remarks: Iterable[tuple[str, Remark]]) -> list[Remark]:
    """Count repeated remarks as one and keep the best, in bounded memory. Each has its host."""
    kept: dict[str, _RepeatedRemark] = {}

    def best() -> list[_RepeatedRemark]:
        return nlargest(_MOST_KEPT, kept.values(), key=lambda it: (it.score, it.remark.time or ""))

    for host, remark in remarks:
        before = kept.get(remark.id, _RepeatedRemark(remark, host, 0))
        if before.times and remark.time and remark.time == before.remark.time:
            continue  # a forked conversation begins with a copy of its parent
        is_later = (remark.time or "") >= (before.remark.time or "")
        latest = _RepeatedRemark(remark, host, 0) if is_later else before
        kept[remark.id] = latest._replace(times=before.times + 1)
        if len(kept) > 2 * _MOST_KEPT:
            kept = {each.remark.id: each for each in best()}
    return [each.remark._replace(score=each.score, reason=each.reason) for each in best()]


def route_remark(
    remark: Remark,
    named: Sequence[tuple[T, str]],
    edited: Sequence[tuple[T, str]],
    read: Sequence[tuple[T, str]],
    otherwise: T,
) -> tuple[T, FoundLead]:
    """The files are given with their owners. A lead goes to the one that has most of them."""
    files = [
        (owner, path)
        for owner, path in dict.fromkeys([*named, *(edited or ([] if named else read))])
        if not is_changelog(path) and not check_off_limits(path)
    ]
    owners = Counter(owner for owner, _ in files)
    chosen = owners.most_common(1)[0][0] if owners else otherwise
    paths = [path for owner, path in files if owner == chosen]
    return chosen, FoundLead(
        remark.id,
        remark.score,
        remark.reason,
        remark.quote,
        paths,
        date=remark.time and remark.time[:10],
    )
