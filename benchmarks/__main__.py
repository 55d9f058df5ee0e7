"""Run parts of the benchmark, print a Markdown table for each, and exit 1 on a missed target."""

import argparse
import os
import platform
import re
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

from benchmarks.measuring import Bench, output_of
from tests.repos import isolated_environment

USUAL = (
    "relevance",
    "speed",
    "history",
    "inbox",
    "memory",
    "scale",
    "hooks",
    "served",
    "review",
    "sharing",
    "first_reading",
    "nearby",
    "prompts",
    "projects",
    "adding",
    "overlaps",
)
OPTIONAL = ("kills", "learning", "peers", "routes", "secrets", "staying", "workbench")


def _arguments():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument(
        "parts",
        nargs="*",
        metavar="PART",
        help=f"by default {', '.join(USUAL)}; also {', '.join(OPTIONAL)}",
    )
    parser.add_argument(
        "--quick",
        action="store_true",
        help="only see that it runs: a tenth of each size, two rounds, and no miss counts",
    )
    parser.add_argument("--peers-dir", type=Path, help="install the peers here, and keep them")
    parser.add_argument(
        "--peers-python", default="python3.12", help="a Python, 3.12 or later, for basic-memory"
    )
    parser.add_argument(
        "--model", type=os.path.abspath, help="the model's folder, to time search by meaning too"
    )
    parser.add_argument("--kills", type=int, default=1000, help="how many, for the part `kills`")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - {*USUAL, *OPTIONAL}:
        parser.error(f"no part is called {min(unknown)}; there are {', '.join(USUAL + OPTIONAL)}")
    if sys.platform != "linux":
        parser.error("memory and open files are read from /proc, which needs Linux")
    return arguments


def _machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()},"
        f" Python {platform.python_version()}, {output_of('git', '--version').strip()};"
        f" load {os.getloadavg()[0]:.1f} at the start."
    )


def _run(part, is_quick, peers, model, kills):
    with tempfile.TemporaryDirectory(prefix=f"kontext-{part}-") as name:
        folder = Path(name).resolve()
        (folder / "user").mkdir()
        developers = dict(os.environ)
        private = isolated_environment(folder / "user")
        os.environ.clear()
        os.environ.update(private | {k: v for k, v in developers.items() if "KONTEXT_TEST_" in k})
        try:
            return import_module(f"benchmarks.{part}").run(
                Bench(folder, is_quick, peers, model, kills)
            )
        finally:
            os.environ.clear()
            os.environ.update(developers)


def main():
    arguments, misses = _arguments(), []
    with tempfile.TemporaryDirectory(prefix="kontext-installs-") as scratch:
        peers = (arguments.peers_dir or Path(scratch)).resolve()
        if "peers" in arguments.parts:
            from benchmarks.peers.installing import install

            install(peers, arguments.peers_python)  # now, with the developer's registry settings
        print(_machine())
        for part in arguments.parts or USUAL:
            start = time.monotonic()
            table = _run(part, arguments.quick, peers, arguments.model, arguments.kills)
            print(f"\n## {part.capitalize()} ({time.monotonic() - start:.0f} s)\n")
            print(table, flush=True)
            misses += [f"{part}: {miss}" for miss in table.misses]
    if arguments.quick:
        return 0
    print("\n- ".join(["\nMissed:", *misses]) if misses else "\nEvery target is met.")
    return int(bool(misses))


if __name__ == "__main__":
    sys.exit(main())
