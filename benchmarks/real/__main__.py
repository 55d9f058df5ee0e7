import argparse
import os
import shutil
import tempfile
from functools import partial
from pathlib import Path

import kontext
from benchmarks import real
from benchmarks.measuring import cli, core_imports, medians_in_turn, milliseconds, timing
from benchmarks.relevance import scores_of
from benchmarks.report import Table
from tests.repos import git, isolated_environment

MODES = ("Words", "With meaning")


def _first_search(name, root):
    def first(number):
        shutil.rmtree(root / ".git/kontext", ignore_errors=True)
        return milliseconds(cli(root, "search", "test", expecting="- "), number)

    taken, imports = medians_in_turn([first, timing(core_imports)], 3, warm_up=0)
    commits = git(root, "rev-list", "--count", "HEAD")
    return name, commits, f"{taken:.0f} ms", f"{taken / imports:.0f}x"


def _recall(roots, model):
    workspaces = {name: kontext.open(root).unwrap() for name, root in roots.items()}
    questions, ranks = real.questions(), {}
    for mode in MODES[: 2 if model else 1]:
        for root in roots.values() if ranks else ():
            cli(root, "semantic", "on", model, expecting="is on")(0)
        ranks[mode] = {each: real.rank(workspaces[each.repository], each) for each in questions}
    rows = []
    for half in ("dev", "held", "dev2", "held2", "dev3", "held3"):
        for kind in ("record", "document", "commit", "all"):
            asked = [q for q in questions if q.half == half and kind in (q.kind, "all")]
            found = {mode: [ranks[mode][question] for question in asked] for mode in ranks}
            if asked:
                rows.append((half, kind, len(asked), *map(scores_of, found.values())))
    columns = ("Half", "Answer", "Count", *(f"{mode}: recall@3 / MRR" for mode in ranks))
    return Table(columns, rows)


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.real", description=real.__doc__)
    folder = partial(parser.add_argument, type=lambda text: Path(text).resolve())
    folder("clones", help="a folder with a clone of each repository")
    folder("--model", help="the model's folder, to measure search by meaning too")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="kontext-real-") as name:
        private = isolated_environment(name)
        os.environ.clear()
        os.environ.update(private)
        roots = real.checkouts(arguments.clones, Path(name).resolve())
        columns = ("Repository", "Commits", "First search", "Of the core imports")
        print(Table(columns, [_first_search(*each) for each in roots.items()]), end="\n\n")
        print(_recall(roots, arguments.model))


if __name__ == "__main__":
    main()
