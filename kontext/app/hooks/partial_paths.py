"""The files that a prompt names without their folders."""

from collections.abc import Sequence

from kontext.app.call import Call
from kontext.app.notes import Notes
from kontext.domain.hosts.prompt_files import files_ending_in
from kontext.domain.routing.topology import Checkout


def files_by_ending(call: Call, home: Checkout, endings: Sequence[str]) -> list[str]:
    """Absolute paths, from what home and its submodules track."""
    tracked = (
        f"{checkout.root}/{file}"
        for checkout in (home, *call.submodule_checkouts(home))
        for file in Notes().attempt(call.repository(checkout).tracked, ())
    )
    return files_ending_in(endings, tracked)
