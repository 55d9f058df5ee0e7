"""semantic on, off and status."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from returns.result import Failure, Result, Success

from kontext.adapters.disk.files import read_stamp
from kontext.adapters.disk.writing import lock_clone, remove_file, write_file
from kontext.adapters.errors import MachineError
from kontext.adapters.semantic.switch import SWITCH_FILE, Switch, has_extra, read_switch
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.requests import Request, argument
from kontext.app.search.matches import embed_all
from kontext.app.search.meaning import find_clone_dir, open_vectors
from kontext.app.sharing.submodules import read_with_submodules
from kontext.domain.refusals import Refusal
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.topology import Checkout
from kontext.domain.search import reasons
from kontext.domain.text import fit_line, format_count


@dataclass(frozen=True)
class Semantic(Answer):
    repo: Repo
    enabled: bool
    model: str | None = None  # its folder
    texts: int = 0  # entries and sections of documents
    embedded: int = 0

    def _lines(self) -> Iterator[str]:
        yield f"Search by meaning is {'on' if self.enabled else 'off'} in this clone."
        yield from [fit_line(f"Model: {self.model}")] if self.model else ()
        if self.texts:
            yield f"Vectors: {self.embedded} of {format_count(self.texts, 'text')}"


class OnRequest(Request[Semantic]):
    folder: str | None = argument(
        "A folder that has the model. Without one, it is fetched from the model hub, once.",
        default=None,
        positional=True,
    )

    def run(self, call: Call) -> Result[Semantic, Refusal]:
        return call.target().bind(lambda checkout: self._switch_on(call, checkout))

    def _switch_on(self, call: Call, checkout: Checkout) -> Result[Semantic, Refusal]:
        if not has_extra():
            return Failure(reasons.NO_EXTRA())
        from kontext.adapters.semantic.hub import fetch_model
        from kontext.adapters.semantic.model import UnusableModel, load_model

        clone = find_clone_dir(call, checkout)
        given = self.folder and os.path.abspath(
            os.path.join(call.session.origin.start, self.folder)
        )
        folder = given or _find_working_model(call, clone) or fetch_model()
        try:
            switch = Switch(folder, load_model(folder).checksum)
        except UnusableModel as error:
            return Failure(reasons.BAD_MODEL(cause=error))
        with lock_clone(clone, "semantic"):
            write_file(clone, SWITCH_FILE, switch.as_bytes())
        return Success(_report(call, checkout, sys.maxsize))


class OffRequest(Request[Semantic]):
    def run(self, call: Call) -> Result[Semantic, Refusal]:
        def switch_off(checkout: Checkout) -> Semantic:
            with lock_clone(clone := find_clone_dir(call, checkout), "semantic"):
                if read_stamp(f"{clone}/{SWITCH_FILE}"):
                    remove_file(clone, SWITCH_FILE)
            return Semantic(call.repo(checkout), enabled=False)

        return call.target().map(switch_off)


class SemanticStatusRequest(Request[Semantic]):
    def run(self, call: Call) -> Result[Semantic, Refusal]:
        return call.target().map(lambda checkout: _report(call, checkout, 0))


def _find_working_model(call: Call, clone: str) -> str | None:
    """The folder of the model in use, so that switching on again only completes the vectors."""
    with suppress(MachineError):
        if switch := read_switch(clone):
            open_vectors(call, clone, switch, 0)
            return switch.folder
    return None


def _report(call: Call, checkout: Checkout, most_new: int) -> Semantic:
    repo, clone = call.repo(checkout), find_clone_dir(call, checkout)
    with call.notes.apart() as damage:
        switch = call.notes.attempt(lambda: read_switch(clone), None)
    if switch is None:
        call.notes.add(*damage, None if has_extra() else reasons.NO_EXTRA())
        return Semantic(repo, bool(damage))
    if (
        vectors := call.notes.attempt(lambda: open_vectors(call, clone, switch, most_new), None)
    ) is None:
        return Semantic(repo, True, switch.folder)
    embed_all(call, read_with_submodules(call, checkout), vectors)
    embedded = vectors.texts - vectors.lacking
    return Semantic(repo, True, switch.folder, vectors.texts, embedded)
