"""The program's entry point."""

import gc
import io
import os
import sys


def main() -> None:
    # Imports make many objects and no garbage, so collecting during them only costs time.
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        _hook()
    from kontext.app.cli.main import kontext

    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    kontext(prog_name="kontext")


def _hook() -> None:
    """An agent waits for this before every edit, so it skips click and the interpreter's exit."""
    from kontext.app.cli.hook import run_hook

    os._exit(run_hook(sys.argv[2:]))


if __name__ == "__main__":
    main()
