"""The program's entry point."""

import gc
import io
import sys


def main() -> None:
    # Imports make many objects and no garbage, so collecting during them only costs time.
    gc.disable()
    from kontext.app.cli.main import kontext

    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    kontext(prog_name="kontext")


if __name__ == "__main__":
    main()
