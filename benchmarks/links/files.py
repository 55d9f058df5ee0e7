"""What is told for source files that cite a record, once the citing lines are gone."""

import random
import re
import statistics
import sysconfig
from pathlib import Path

from benchmarks.links.projects import find_references, score_precision, score_reach
from benchmarks.measuring import core_imports, milliseconds, times_in_turn
from benchmarks.server import Server
from tests.repos import commit, git

SAMPLE = 60
CODE = {".cjs", ".cts", ".go", ".java", ".js", ".mjs", ".py", ".rs", ".sh", ".ts", ".tsx"}
FOREIGN = ("base64", "cmd", "decimal", "difflib", "gettext", "netrc", "sched", "textwrap")


def _read_lines(file):
    """Split as git splits them, so that their numbers are blame's."""
    return file.read_bytes().decode(errors="replace").split("\n")


def _label_file(checkout, file):
    lines, cites = _read_lines(checkout.root / file), checkout.project.citation.search
    ranges = [f"-L{number},+1" for number, line in enumerate(lines, 1) if cites(line)]
    blame = git(checkout.root, "blame", "--porcelain", *ranges, "--", file) if ranges else ""
    written = re.findall(r"^([0-9a-f]{40}) \d+ (\d+)", blame, re.MULTILINE)
    return {ref for at, line in written for ref in checkout.find_labels(lines[int(line) - 1], at)}


def sample_files(checkout):
    """Source files that have one to three labels, each with those labels."""
    files = [
        file
        for file in git(checkout.root, "ls-files", "-z").split("\0")
        if Path(file).suffix in CODE and (checkout.root / file).is_file()
        if not re.search("test|spec|vendor/", file, re.IGNORECASE)
        if not checkout.project.find_numbers(file)
    ]
    random.Random(0).shuffle(files)
    labels = {}
    for file in files:
        if len(labels) < SAMPLE and 0 < len(found := _label_file(checkout, file)) < 4:
            labels[file] = found
    return labels


def measure_files(checkout):
    root, labels, stdlib = checkout.root, sample_files(checkout), Path(sysconfig.get_path("stdlib"))
    files = list(labels)

    def hook(file, session):
        edit = {"tool_name": "Edit", "tool_input": {"file_path": str(root / file)}}
        return checkout.send_hook("PreToolUse", session, **edit)

    def remove_citations(file):
        lines = _read_lines(root / file)
        return "\n".join(line for line in lines if not checkout.project.find_numbers(line))

    (root / ".git/kontext/cache.sqlite3").unlink()
    first_hook = milliseconds(hook, files[0], "first") / 1000
    with Server(root) as server:

        def brief(file):
            return find_references(server.call("ctx_brief", "# ", focus=[file]))[:3]

        cited = score_reach(labels, {file: brief(file) for file in files})
        commit(root, "Remove comments", {file: remove_citations(file) for file in files})
        foreign = {f"borrowed/{name}.py": (stdlib / f"{name}.py").read_bytes() for name in FOREIGN}
        commit(root, "Borrow modules", foreign)
        blind = score_reach(labels, {file: brief(file) for file in files})
        quiet = statistics.mean(not brief(file) and not hook(file, file) for file in foreign)
        megabytes = server.peak_megabytes()
    told = {file: hook(file, file) for file in files}
    actions = [lambda n: hook(files[n % len(files)], f"timed {n}"), core_imports]
    warm, imports = times_in_turn(actions, 15)
    return len(files), {
        "Cited": cited,
        "Blind": blind,
        "Hook": score_reach(labels, told),
        "Precision": score_precision(labels, told),
        "Quiet": quiet,
        "Warm hook": warm / imports,
        "First hook, s": first_hook,
        "Server, MB": megabytes,
    }
