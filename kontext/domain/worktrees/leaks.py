"""What a landing will not commit on a person's behalf: credential files, and evident secrets."""

from collections.abc import Callable, Sequence

from kontext.domain.knowledge.file_gate import FileError, check_off_limits
from kontext.domain.secrets.redaction import find_evident_secrets


def explain_leak(
    path: str,
    read_new: Callable[[], str],
    read_old: Callable[[], str] | None,
    allowed: Sequence[str],
) -> str | None:
    """Name a file and what it would leak, without the secret. A new file has no `read_old`.

    What is committed already was somebody's choice, so only what the work adds counts.
    """
    if read_old is None and check_off_limits(path) is FileError.CREDENTIALS:
        return f"{path} (a credential file)"
    text = read_new()
    secrets = find_evident_secrets(text, allowed)
    old = read_old() if secrets and read_old else ""
    added = (each for each in secrets if text[each.start : each.end] not in old)
    return next((f"{path}:{each.line} ({each.rule})" for each in added), None)
