"""What a reader must know before relying on an entry."""

from collections.abc import Sequence

from kontext.domain.knowledge.confirmations import Confirmation, is_failing
from kontext.domain.knowledge.entry import Entry
from kontext.domain.text import counted, one_line


def marks(
    entry: Entry,
    *,
    status: str,
    is_committed: bool,
    is_challenged: bool,
    confirmations: Sequence[Confirmation],
    commits_since: int,
    threshold: int,
    today: str,
) -> list[str]:
    """Everything that leaves an entry short of accepted, committed and fresh."""
    looked_at = max([entry.checked or "", *(c.time for c in confirmations if c.holds)])
    is_due = entry.review_by is not None and looked_at < entry.review_by <= today
    applying = [
        (one_line(status, 40), status != "accepted"),
        ("uncommitted", not is_committed),
        ("review due", is_due),
        ("challenged", is_challenged),
        ("check failing", is_failing(confirmations)),
        (f"{counted(commits_since, 'commit')} since", commits_since > threshold),
    ]
    return [mark for mark, applies in applying if applies]
