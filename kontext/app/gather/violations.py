"""Breaches as a report shows them, each forbidden line judged by the whole of its file."""

from collections.abc import Iterable, Sequence

from kontext.adapters.git.lead_sources import texts_at
from kontext.app.gather.changes import Range
from kontext.app.gather.topology import Call
from kontext.domain.review.change import Change
from kontext.domain.review.report import Violation, files_to_quote, violations
from kontext.domain.review.rules import Breach
from kontext.domain.routing import paths


def violations_of(
    call: Call,
    change: Change,
    breaches: Sequence[Breach],
    parts: Sequence[Change],
    *,
    is_staged: bool,
) -> list[Violation]:
    """`parts` is the whole change, since a file may be one of a submodule's."""
    wanted = {paths.join(change.path, file): file for file in files_to_quote(breaches)}
    texts: dict[str, str] = {}
    for part in parts if wanted else ():
        own = (file.path for file in part.files if not file.is_in_submodule)
        names = {
            file: wanted[path] for file in own if (path := paths.join(part.path, file)) in wanted
        }
        span = Range(part.after.view, part.base, is_staged and not part.path)
        texts |= {names[file]: text for file, text in read_changed(call, span, names).items()}
    return list(violations(change, breaches, texts))


def read_changed(call: Call, span: Range, files: Iterable[str]) -> dict[str, str]:
    """The files as the range leaves them. One that cannot be read is empty or left out."""
    if span.is_read_from_disk():
        return {file: call.reader(span.view).text(file) for file in files}
    names = {f"{span.view.commit or ':0'}:{file}": file for file in files}
    texts = texts_at(call.repository(span.view).git, names)
    return {names[name]: text for name, text in texts.items()}
