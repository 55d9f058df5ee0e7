"""Fields that a record keeps in a YAML file beside it, as a KEP does in its `kep.yaml`."""

from collections.abc import Sequence

from kontext.domain.documents.fields import Field
from kontext.domain.documents.formats import read_outline
from kontext.domain.documents.outline import Outline
from kontext.domain.documents.statuses import known_status
from kontext.domain.knowledge.entry import INACTIVE_STATUSES
from kontext.domain.knowledge.file_errors import FileError
from kontext.domain.knowledge.findings import error_at
from kontext.domain.text import decode

_SIDECAR_FIELDS = ("status", "date")


def with_sidecar(file: str, outline: Outline, data: bytes | FileError) -> Outline:
    """The sidecar's status holds, unless the record's own text has ended it."""
    beside, fault = _read_sidecar_fields(data)
    own = [field for field in (*outline.metadata, *outline.fields) if field.name == "status"]
    if fault and not own and sum(field.name == "status" for field in beside) != 1:
        cause = f"its status is in the YAML file beside it, which cannot be read: {fault}"
        return outline._replace(error=error_at(file, 1, cause))
    if own and known_status(own[0].raw) in INACTIVE_STATUSES:
        beside = [field for field in beside if field.name != "status"]
    stated = {field.name for field in outline.metadata if field.raw.strip()}
    taken = {
        f.name: f for f in reversed(beside) if f.name in _SIDECAR_FIELDS and f.name not in stated
    }
    return outline._replace(metadata=[*outline.metadata, *taken.values()])


def _read_sidecar_fields(data: bytes | FileError) -> tuple[Sequence[Field], str]:
    """The fields that can be read, and the reason why the rest cannot."""
    if isinstance(data, FileError):
        return (), str(data)
    if (text := decode(data)) is None:
        return (), str(FileError.NOT_TEXT)
    front = f"---\n{text.removeprefix('---')}\n---\n"
    read = read_outline("sidecar.md", front.encode(errors="replace"), adr=True)
    return read.metadata, f"line {read.error.line - 1}: {read.error.message}" if read.error else ""
