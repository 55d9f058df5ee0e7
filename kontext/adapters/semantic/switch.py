"""The file that says a clone searches by meaning, and with which model."""

import json
from importlib.util import find_spec
from typing import NamedTuple

from kontext.adapters.disk.files import read_small
from kontext.adapters.errors import MachineError
from kontext.domain.search import reasons

SWITCH_FILE = "kontext/semantic.json"
_LIBRARIES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")


class Switch(NamedTuple):
    folder: str
    checksum: str  # of the model's files when it was switched on

    def as_bytes(self) -> bytes:
        return json.dumps(self._asdict()).encode()


def read_switch(common_dir: str) -> Switch | None:
    if (stored := read_small(f"{common_dir}/{SWITCH_FILE}")) is None:
        return None
    try:
        return Switch(*map(str, Switch(**json.loads(stored))))
    except (ValueError, TypeError, RecursionError):
        cause = f"{common_dir}/{SWITCH_FILE} is damaged"
        raise MachineError(reasons.WORDS_ONLY(cause=cause)) from None


def has_extra() -> bool:
    return all(map(find_spec, _LIBRARIES))
