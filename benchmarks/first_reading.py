"""A first reading of long records in reStructuredText, against docutils parsing them whole."""

import resource
import shutil
import time

from docutils import frontend, utils
from docutils.parsers.rst import Parser

from benchmarks import fixtures
from benchmarks.measuring import cli
from benchmarks.report import Comparison, compared

RECORDS, TARGET = 700, 0.2
_PARAGRAPH = "The ``loader`` reads *each* module once, as :pep:`8` and `the guide`_ ask.\n" * 4
_SECTION = (
    f"{_PARAGRAPH}\n* An item of the list, with ``code``.\n* Another item.\n\n"
    f"For example::\n\n    def load(name):\n        return cache[name]\n\n{_PARAGRAPH}\n"
)


def _write_record(number):
    """About 20 KB, as the median PEP has."""
    header = f"PEP: {number}\nTitle: Loader {number}\nStatus: Final\nCreated: 01-Jan-2020\n\n"
    titles = ["Abstract", *(f"Part {n}" for n in range(11))]
    return header + "".join(f"{title}\n========\n\n{_SECTION * 2}" for title in titles)


def _measure_docutils(texts):
    settings, start = frontend.get_default_settings(Parser), time.process_time()
    settings.report_level = 5
    for text in texts:
        Parser().parse(text, utils.new_document("record", settings))
    return (time.process_time() - start) * 1000


def _measure_children():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) * 1000


def run(bench):
    count = bench.size(RECORDS)
    records = {f"peps/pep-{n:04}.rst": _write_record(n) for n in range(1, count + 1)}
    root = fixtures.repository(bench.folder / "peps", records)
    shutil.rmtree(root / ".git/kontext", ignore_errors=True)
    before = _measure_children()
    cli(root, "log", "--limit", str(count), expecting=f"Loader {count}")(0)
    taken = _measure_children() - before
    whole = 10 * _measure_docutils(list(records.values())[::10])  # The records are all alike.
    name = f"CPU to read {count} records"
    return compared([Comparison(name, taken, "docutils on the whole of each", whole, TARGET)])
