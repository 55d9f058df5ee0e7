"""A sentence model in ONNX form, which turns a text into a vector of length 1."""

import hashlib
import os
from functools import lru_cache
from typing import Any

import numpy

from kontext.adapters.disk.files import read_stamp

# onnxruntime reports to its maker unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

TOKENIZER = "tokenizer.json"
WEIGHTS = tuple(
    f"{folder}{name}.onnx"
    for name in ("model_quantized", "model_int8", "model")
    for folder in ("onnx/", "")
)
_MOST_TOKENS = 256
_FATAL_ONLY = 4

Vector = Any  # It is a numpy array, whose types are missing where the extra is not installed.


class UnusableModel(Exception):
    """Its text says why, as a clause."""


class Model:
    """A loaded model, which is safe to share between threads."""

    def __init__(self, folder: str) -> None:
        weights, tokenizer = (_read(file) for file in _find_model_files(folder))
        self.checksum = hashlib.sha256(weights + tokenizer).hexdigest()
        self.embed_query = lru_cache(maxsize=1)(self.embed)  # One is put to every source in turn.
        try:
            import onnxruntime
            import tokenizers

            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1  # More gain little on short texts, and spin when idle.
            options.log_severity_level = _FATAL_ONLY
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self._tokenizer = tokenizers.Tokenizer.from_file(f"{folder}/{TOKENIZER}").compile()
            self._inputs = [each.name for each in self._session.get_inputs()]
            self.size = len(self.embed("a trial"))
        except Exception as error:  # Both libraries raise their own classes, or the bare one.
            cause = str(error).rpartition(" : ")[2].strip().rstrip(".")
            raise UnusableModel(f"the model in {folder} cannot be loaded ({cause})") from error

    def embed(self, text: str) -> Vector:
        """Texts are not batched, since a quantized model's answer would depend on the others."""
        *words, end = self._ids(text)
        ids = numpy.array([[*words[: _MOST_TOKENS - 1], end]], dtype="int64")
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        tokens = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        mean = tokens.mean(axis=0)
        return mean / (numpy.linalg.norm(mean) or 1)

    def knows(self, word: str) -> bool:
        """Whether the word is in its vocabulary whole, as most English words are."""
        return len(self._ids(word)) <= len(self._ids("")) + 1

    def _ids(self, text: str) -> list[int]:
        clean = text.encode(errors="replace").decode()
        return list(self._tokenizer.encode(clean, padding=None, truncation=None).ids)


def load_model(folder: str) -> Model:
    """The model is kept for the process, until its files change."""
    return _load_once(
        folder, *(read_stamp(os.path.realpath(file)) for file in _find_model_files(folder))
    )


@lru_cache(maxsize=2)
def _load_once(folder: str, *_stamps: int) -> Model:
    return Model(folder)


def _find_model_files(folder: str) -> tuple[str, str]:
    weights = next(filter(os.path.isfile, (f"{folder}/{name}" for name in WEIGHTS)), None)
    if weights is None or not os.path.isfile(f"{folder}/{TOKENIZER}"):
        raise UnusableModel(f"{folder} has no {TOKENIZER if weights else WEIGHTS[0]}")
    return weights, f"{folder}/{TOKENIZER}"


def _read(file: str) -> bytes:
    try:
        with open(file, "rb") as opened:
            return opened.read()
    except OSError as error:
        raise UnusableModel(f"{file} cannot be read ({error.strerror})") from error
