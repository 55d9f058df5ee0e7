"""From what was said in many conversations to leads: each thing once, with one owner."""

from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import nlargest
from typing import NamedTuple, TypeVar

from kontext.domain.knowledge.file_gate import why_off_limits
from kontext.domain.learning.conversation import Remark
from kontext.domain.learning.history import is_changelog
from kontext.domain.learning.leads import LeadClue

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


def merged(remarks: Iterable[tuple[str, Remark]]) -> list[Remark]:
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


def routed(
    remark: Remark,
    named: Sequence[tuple[T, str]],
    edited: Sequence[tuple[T, str]],
    read: Sequence[tuple[T, str]],
    otherwise: T,
) -> tuple[T, LeadClue]:
    """The files are given with their owners. A lead goes to the one that has most of them."""
    files = [
        (owner, path)
        for owner, path in dict.fromkeys([*named, *(edited or ([] if named else read))])
        if not is_changelog(path) and not why_off_limits(path)
    ]
    owners = Counter(owner for owner, _ in files)
    chosen = owners.most_common(1)[0][0] if owners else otherwise
    paths = [path for owner, path in files if owner == chosen]
    return chosen, LeadClue(
        remark.id,
        remark.score,
        remark.reason,
        remark.quote,
        paths,
        date=remark.time and remark.time[:10],
    )
