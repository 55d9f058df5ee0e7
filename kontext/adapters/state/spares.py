"""Finding the spare copy of a submodule's rows, which lies in its own git directory.

A submodule can be moved out, and its superproject deleted, with no call to kontext in between. The
spare is read only then: while the state that it was copied from exists, that state is the truth.
`spare_copying.py` writes it.
"""

import json
from collections.abc import Sequence
from typing import NamedTuple

from kontext.adapters.disk.files import read_small
from kontext.adapters.state.file import StateFile
from kontext.domain.inbox.earlier_states import EarlierState, SpareLabel, Tier

LABEL_FILE = "kontext/spare.json"
REGISTER_FILE = "kontext/spare-holders.json"
_REGISTER_BYTES = 1024 * 1024


class Register(NamedTuple):
    """The file beside a state that lists the clones that hold spares of it."""

    id: str = ""
    clones: Sequence[str] = ()  # their common directories, relative to the state's


def locate_spare(common_dir: str) -> StateFile:
    return StateFile(common_dir, "kontext/spare.sqlite3")


def locate_earlier_state(earlier: EarlierState) -> StateFile:
    if earlier.is_spare:
        return locate_spare(earlier.tier.clone.common_dir)
    return StateFile(earlier.common_dir)


def find_orphaned_spare(tier: Tier, keepers: Sequence[str]) -> EarlierState | None:
    """The clone's spare, unless the original still exists, in its old place or in `keepers`."""
    place = tier.clone.common_dir
    label = read_label(place)
    if label is None or not locate_spare(place).exists:
        return None
    if label.keeper_id:
        places = (label.keeper, *keepers)
        holders = [each for each in places if read_register(each).id == label.keeper_id]
    else:
        holders = [label.keeper]
    return None if any(StateFile(each).exists for each in holders) else label.as_earlier_state(tier)


def read_label(common_dir: str) -> SpareLabel | None:
    """None if it is absent or damaged. The submodule's next write makes it again."""
    try:
        label = SpareLabel(**json.loads(read_small(f"{common_dir}/{LABEL_FILE}") or b""))
        label = label._replace(names=tuple(label.names))
    except (ValueError, TypeError, RecursionError):
        return None
    texts = [label.keeper, label.keeper_id, *label.names, *label[3:]]
    return label if label.names and _are_texts(texts) else None


def read_register(keeper: str) -> Register:
    try:
        stored = read_small(f"{keeper}/{REGISTER_FILE}", _REGISTER_BYTES)
        register = Register(**json.loads(stored or b"{}"))
        return register if _are_texts([register.id, *register.clones]) else Register()
    except (ValueError, TypeError, RecursionError):
        return Register()


def _are_texts(values: Sequence[object]) -> bool:
    return all(isinstance(value, str) and "\0" not in value for value in values)
