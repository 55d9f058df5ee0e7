"""The program's entry point."""

import atexit
import gc
import io
import os
import sys


def main() -> None:
    if sys.platform == "win32":
        print("kontext does not run on Windows itself: install and run it in WSL.", file=sys.stderr)
        # A hook that fails would stop the agent's tool, or the commit.
        command = sys.argv[3:4] if sys.argv[1:2] == ["-C"] else sys.argv[1:2]
        sys.exit(0 if command == ["hook"] else 1)
    if sys.getfilesystemencoding() != "utf-8":
        # Entries and git spell paths in UTF-8, whatever the locale says.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # Imports make many objects and no garbage, so collecting during them only costs time.
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        _hook()
    status: list[int] = []
    atexit.register(_skip_teardown, status)  # the first to be registered runs last
    from kontext.app.cli.main import kontext

    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    try:
        kontext(prog_name="kontext")
    except OSError as error:  # above all, output that cannot be written
        print(f"error (io_error): {error}", file=sys.stderr, flush=True)
        os._exit(1)  # an ordinary exit would try that output again
    except SystemExit as ending:
        status += [ending.code] if isinstance(ending.code, int) else []
        raise
    finally:
        gc.freeze()  # the exit would otherwise walk every object that a large import made


def _skip_teardown(status: list[int]) -> None:
    """Once threads have ended, taking the modules apart only keeps the caller waiting."""
    from contextlib import suppress

    if status:
        with suppress(OSError, ValueError):  # the ordinary exit deals with that
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(*status)


def _hook() -> None:
    """An agent waits for this before every edit, so it skips click and the interpreter's exit."""
    from kontext.app.hooks.main import run_hook

    os._exit(run_hook(sys.argv[2:]))


if __name__ == "__main__":
    main()
