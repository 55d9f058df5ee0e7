"""Why leads are not given, or one is not found."""

from kontext.domain.hosts.registry import HOSTS
from kontext.domain.refusals import Reason

*_FIRST_HOSTS, _LAST_HOST = (host.title for host in HOSTS.values() if host.transcripts)

UNKNOWN_LEAD = Reason(
    "unknown_lead",
    "No lead here has the id {id}.",
    "`kontext learn` lists them. For a lead of another checkout, pass that as `dir`.",
)
SESSIONS_NOT_ALLOWED = Reason(
    "sessions_not_allowed",
    "Past conversations are private, and the user's settings do not open them to agents.",
    "The user can set `sessions = true` under `[learn]` in {file}.",
)
SESSIONS_ELSEWHERE = Reason(
    "outside_workspace",
    "Only the conversations of this workspace are read, and {root} is outside it.",
    "Run `kontext learn` there.",
)
TRANSCRIPT_IS_A_SESSION = Reason(
    "bad_argument",
    "A transcript is a session, so it cannot be read with `--from {source}`.",
    "Leave out one of the two.",
)
DISMISSED_AND_RESTORED = Reason(
    "bad_argument", "One call cannot both dismiss and restore leads.", "Make two."
)
TRANSCRIPT_UNREADABLE = Reason(
    "bad_transcript",
    "The transcript {file} cannot be read: {cause}.",
    f"Name a file that {', '.join(_FIRST_HOSTS)} or {_LAST_HOST} wrote.",
)
UNKNOWN_FORMAT = Reason(
    "unknown_format",
    "{file} is in an unknown format: {seen}.",
    f"Transcripts of {', '.join(_FIRST_HOSTS)} and {_LAST_HOST} are read, which have a JSON object "
    "on each line.",
)
ROWS_SKIPPED = Reason(
    "rows_skipped",
    "{count} of {file} could not be read.",
    "The rest was.",
)
