"""What must change for the exported files to be up to date. Only a marked file is ever touched."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from returns.result import Failure, Result, Success

from kontext.domain.export import reasons
from kontext.domain.export.rules_files import RulesFile
from kontext.domain.knowledge.export_mark import exported_for
from kontext.domain.knowledge.file_errors import FileError
from kontext.domain.refusals import Refusal
from kontext.domain.text import decode

Action = Literal["create", "update", "remove", "keep"]


class Step(NamedTuple):
    file: str
    action: Action
    before: bytes | None
    after: bytes | None


def plan_export(
    host: str, wanted: Sequence[RulesFile], present: Mapping[str, bytes | FileError]
) -> Result[list[Step], Refusal]:
    """`present` is what the folder holds. Removals come last, so that no rule is ever missing."""
    ours = {
        file: data
        for file, data in present.items()
        if isinstance(data, bytes) and exported_for(decode(data) or "") == host
    }
    steps = []
    for file, text, _ in sorted(wanted):
        if file in present and file not in ours:
            found = present[file]
            cause = found if isinstance(found, FileError) else "it lacks kontext's mark"
            return Failure(reasons.IN_THE_WAY(file=file, cause=cause, host=host))
        before = ours.pop(file, None)
        is_current = before is not None and significant_lines(
            decode(before) or ""
        ) == significant_lines(text)
        action: Action = "keep" if is_current else "create" if before is None else "update"
        steps.append(Step(file, action, before, text.encode()))
    return Success(steps + [Step(file, "remove", ours[file], None) for file in sorted(ours)])


def significant_lines(text: str) -> list[str]:
    """What is left when git or an editor has changed line ends and blank space."""
    return [line.rstrip() for line in text.split("\n") if line.strip()]
