"""Changing entries' files in a working tree, and staging them."""

from collections.abc import Iterable, Mapping

from kontext.adapters.disk.writing import write_file
from kontext.adapters.git import index
from kontext.app.call import Call
from kontext.domain.routing.topology import Checkout


def write_and_stage(
    call: Call, checkout: Checkout, writes: Mapping[str, bytes], staged: Iterable[str]
) -> None:
    call.knowledge.clear()
    for file, data in writes.items():
        write_file(checkout.root, file, data)
    index.stage_files(call.repository(checkout).git, staged)
