"""Typed values to and from what the `json` module handles, guided by their annotations.

The text itself is left to `json`, because msgspec's own JSON refuses the lone surrogates that stand
for a file name that is not UTF-8. Importing msgspec takes longer than decoding a thousand entries,
so nothing that a hook or a brief reads is stored through this module.
"""

from typing import Any, TypeVar, get_args

import msgspec
from pyrsistent import pvector
from pyrsistent.typing import PVector

T = TypeVar("T")

# msgspec checks what a hook returns against the annotation, which is an empty class at run time.
PVector.register(type(pvector()))


def to_plain(value: object) -> Any:
    """A dataclass becomes a dictionary, and a named tuple or a vector becomes a sequence."""
    return msgspec.to_builtins(value, enc_hook=list)


def from_plain(kind: type[T], plain: object) -> T:
    """Raises `ValueError` if the value does not have the shape of `kind`."""
    return msgspec.convert(plain, kind, dec_hook=_build_vector)


def _build_vector(kind: Any, plain: object) -> PVector[Any]:
    [item] = get_args(kind)
    return pvector(from_plain(list[item], plain))  # type: ignore[valid-type]
