"""What looking for sources among 200 clones adds to a warm hook."""

import shutil
from functools import partial

from benchmarks import fixtures, notes
from benchmarks.hooks import agent_hook
from benchmarks.measuring import times_in_turn
from benchmarks.report import Comparison, compared
from tests.repos import git

TARGET, CLONES, ENTRIES = 1.1, 200, 100
OWNER = "https://git.example.com/acme"


def _add_remote(root):
    git(root, "remote", "add", "origin", f"{OWNER}/{root.name}.git")
    git(root, "update-ref", "refs/remotes/origin/main", "HEAD")
    return root


def _make_folder(folder, clones, files, records=None):
    """A service among other clones of its owner, which is the costliest kind of neighbour."""
    model = fixtures.repository(folder.with_name(f"{folder.name}-model"), fixtures.sources(20))
    for number in range(clones):
        _add_remote(shutil.copytree(model, folder / f"c{number}"))
    if records:
        _add_remote(fixtures.repository(folder / "handbook", records))
    return _add_remote(fixtures.repository(folder / "service", files))


def run(bench):
    clones, code = bench.size(CLONES), fixtures.sources(1000)
    entries, off = notes.entries(range(ENTRIES)), {".ai/kontext.toml": "discover = false\n"}
    cases = [
        (
            f"Agent hook, {clones} clones and no source",
            "`discover = false`",
            "",
            _make_folder(bench.folder / "many", clones, code | entries),
            _make_folder(bench.folder / "off", 0, code | entries | off),
        ),
        (
            f"Agent hook, a source among {clones} clones",
            "the source alone",
            "../handbook/",
            _make_folder(bench.folder / "among", clones, code, entries),
            _make_folder(bench.folder / "alone", 0, code, entries),
        ),
    ]
    comparisons = []
    for name, baseline_name, way, *roots in cases:
        hooks = [partial(agent_hook, root, "", source=way) for root in roots]
        taken, baseline = times_in_turn(hooks, bench.rounds(31), 2)
        comparisons.append(Comparison(name, taken, baseline_name, baseline, TARGET))
    return compared(comparisons)
