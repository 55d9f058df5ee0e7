"""Fetching the pinned model from the hub. This is kontext's only use of the network."""

import hashlib
import os
from contextlib import suppress

from kontext.adapters.errors import MachineError
from kontext.adapters.semantic.model import TOKENIZER, WEIGHTS
from kontext.domain.search import reasons

NAME = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_SHA256 = {
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    WEIGHTS[0]: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}


def fetch_model() -> str:
    """The model's folder in the hub's cache. A copy that is there is used, unless it is damaged."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    with suppress(MachineError):
        return _download(anew=False)
    return _download(anew=True)


def _download(*, anew: bool) -> str:
    """Each file is checked here, before the runtime has parsed any of it."""
    from huggingface_hub import hf_hub_download

    options = {"token": False, "local_files_only": not anew, "force_download": anew}
    paths = {}
    for file, expected in _SHA256.items():
        try:
            paths[file] = hf_hub_download(NAME, file, revision=REVISION, **options)
            with open(paths[file], "rb") as opened:
                found = hashlib.file_digest(opened, "sha256").hexdigest()
        except Exception as error:  # It may be the client's, its HTTP library's or the disk's.
            cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
            raise MachineError(reasons.MODEL_NOT_FETCHED(name=NAME, cause=cause)) from error
        if found != expected:
            with suppress(OSError):
                os.unlink(paths[file])  # The hub's client would keep this link at the next try.
            cause = f"the SHA-256 of its {file} is {found}, and should be {expected}"
            raise MachineError(reasons.MODEL_NOT_FETCHED(name=NAME, cause=cause))
    return str(os.path.dirname(paths[TOKENIZER]))
