"""Code beside its records, and which of its citations can serve as labels."""

import json
import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.measuring import output_of
from benchmarks.real import read_rows
from tests.repos import git, save

RECORD = re.compile(r"(?:^|/)((?:[a-z]+-)?(\d+)[^/]*?)(?:/README)?\.(?:md|rst)$", re.IGNORECASE)


class Project(NamedTuple):
    code: str
    commit: str
    records: str
    records_commit: str
    folders: str
    prefix: str
    measures_files: str
    earlier: str

    @property
    def has_own_records(self):
        return self.code == self.records

    @property
    def citation(self):
        return re.compile(rf"(?<![a-z]){self.prefix}[-_ /#]{{0,2}}(\d{{1,4}})(?!\d)", re.IGNORECASE)

    def find_numbers(self, text):
        return set(map(int, self.citation.findall(text)))


def read_projects():
    return [Project(*row) for row in read_rows(Path(__file__).with_name("repositories.txt"))]


def _copy(clones, origin, commit, home):
    """A checkout from which no later commit can be reached."""
    clone, root = clones / Path(origin).name, home / Path(origin).name
    if not git(clone, "rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}", check=False):
        raise SystemExit(f"{clone} must be a clone of {origin} that has {commit}.")
    git(home, "clone", "--quiet", "--shared", "--no-checkout", "--no-tags", clone, root)
    git(root, "remote", "remove", "origin")
    git(root, "remote", "add", "origin", f"https://github.com/{origin}")
    git(root, "branch", "--move", "--force", "main")
    git(root, "checkout", "--quiet", "-B", "main", commit)
    return root


class Checkout:
    """A project's code at some commit, with the records as they are at their pinned one."""

    def __init__(self, project, commit, clones, home):
        self.project, self._folders = project, project.folders.split()
        self.root = self._source = _copy(clones, project.code, commit, home)
        if not project.has_own_records:
            self._source = _copy(clones, project.records, project.records_commit, home)
            setting = f"[[inherit]]\nfrom = '{self._source}'\nunder = '{self.root}'\n"
            save(home, {".config/kontext/settings.toml": setting})
        elif commit != project.records_commit:
            git(self.root, "checkout", "--no-overlay", project.records_commit, self._folders[0])
            git(self.root, "commit", "--quiet", "--message", "Update the records")
        self._list_records = cache(self._list_records)
        self._list_names = cache(self._list_names)
        pinned = {file for file, _, _ in self._list_records(project.records_commit)}
        log = json.loads(output_of("kontext", "log", "--json", "--limit", "5000", cwd=self.root))
        self.entries = [entry for entry in log["entries"] if entry["file"] in pinned]
        self._by_number = defaultdict(list)
        for entry in self.entries:
            self._by_number[int(RECORD.search(entry["file"])[2])].append(entry)

    def find_labels(self, text, commit):
        """The active records that a text cites, unless another had the number at its commit."""
        cited = {n: self._by_number[n] for n in self.project.find_numbers(text)}
        return {
            entries[0]["ref"]
            for number, entries in cited.items()
            if len(entries) == 1 and not self._was_taken(number, entries[0]["file"], commit)
        }

    def _was_taken(self, number, file, commit):
        if not self.project.has_own_records:
            before = "--before=" + git(self.root, "show", "--no-patch", "--format=%cI", commit)
            commit = git(self._source, "rev-list", "-1", "--first-parent", before, "HEAD")
        holders = {name for _, name, n in self._list_records(commit) if n == number}
        others = holders - {RECORD.search(file)[1]}
        return bool(others and others - self._list_names(file))

    def _list_records(self, commit):
        """The file, name and number of each record at a commit. There are none before the first."""
        listing = ("ls-tree", "-rz", "--name-only", commit, *self._folders)
        files = git(self._source, *listing).split("\0") if commit else ()
        return [(file, m[1], int(m[2])) for file in files if (m := RECORD.search(file))]

    def _list_names(self, file):
        """Every name that a record has had, since a renamed record is not another one."""
        history = ("log", "--follow", "--name-only", "--format=", self.project.records_commit)
        files = git(self._source, *history, "--", file).splitlines()
        return {match[1] for match in map(RECORD.search, files) if match}

    def send_hook(self, name, session, **fields):
        """The references that a hook tells."""
        event = {"hook_event_name": name, "session_id": session, "cwd": str(self.root)} | fields
        reply = output_of("kontext", "hook", "--host", "claude", input=json.dumps(event))
        told = json.loads(reply)["hookSpecificOutput"]["additionalContext"] if reply.strip() else ""
        return find_references(told)


def find_references(answer):
    return list(dict.fromkeys(re.findall(r"^- (kx:\S+)", answer, re.MULTILINE)))


def score_reach(labels, told):
    return sum(bool(labels[case] & set(told[case])) for case in labels) / len(labels)


def score_precision(labels, told):
    is_label = [ref in labels[case] for case in labels for ref in told[case]]
    return sum(is_label) / max(len(is_label), 1)
