import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks import links
from benchmarks.links.files import measure_files
from benchmarks.links.projects import Checkout, read_projects
from benchmarks.links.prompts import measure_prompts
from benchmarks.report import Table
from tests.repos import isolated_environment

# The targets are for the mean of the repositories that have their own records.
AT_LEAST = {"Cited": 0.98, "Blind": 0.85, "Hook": 0.7, "Precision": 0.5, "Quiet": 0.9}
AT_MOST = {"Warm hook": 2.5, "First hook, s": 2, "Server, MB": 150}


def _format(figures):
    return [f"{value:.2f}" for value in figures.values()]


def _print_table(cases, measure, commits, clones):
    """Measure each project at its commit, in a home of its own, and return the figures."""
    rows, figures = [], {}
    for project, commit in commits.items():
        with tempfile.TemporaryDirectory(prefix="kontext-links-") as name:
            os.environ["HOME"] = str(home := Path(name).resolve())
            checkout = Checkout(project, commit, clones, home)
            count, found = measure(checkout)
        figures[project] = found
        records = f"{len(checkout.entries)} in {project.records}"
        rows.append([project.code, records, count, *_format(found)])
    if rows:
        print(Table(("Code", "Records", cases, *found), rows), end="\n\n", flush=True)
    return figures


def _judge(figures):
    means = {name: statistics.mean(each[name] for each in figures) for name in figures[0]}
    print(Table(("Mean", *means), [("With their own records", *_format(means))]))
    missed = [name for name, least in AT_LEAST.items() if means[name] < least]
    missed += [name for name, most in AT_MOST.items() if means[name] > most]
    print(f"\nMissed: {', '.join(missed)}" if missed else "\nEvery target is met.")
    return int(bool(missed))


def main():
    projects = {Path(project.code).name: project for project in read_projects()}
    parser = argparse.ArgumentParser("python -m benchmarks.links", description=links.__doc__)
    parser.add_argument("clones", type=lambda text: Path(text).resolve(), metavar="CLONES")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(projects))
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - projects.keys():
        parser.error(f"no code is called {min(unknown)}; there are {', '.join(projects)}")
    chosen = [projects[name] for name in arguments.names or projects]
    private = isolated_environment(os.devnull)
    os.environ.clear()
    os.environ.update(private)
    pinned = {project: project.commit for project in chosen if project.measures_files == "yes"}
    earlier = {project: project.earlier for project in chosen if project.earlier != "none"}
    figures = _print_table("Files", measure_files, pinned, arguments.clones)
    _print_table("Prompts", measure_prompts, earlier, arguments.clones)
    own = [project for project in projects.values() if project.has_own_records]
    return _judge([figures[project] for project in own]) if figures.keys() >= set(own) else 0


if __name__ == "__main__":
    sys.exit(main())
