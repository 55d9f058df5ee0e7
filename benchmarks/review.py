"""`review` of a 500-file change, and the after-edit hook, at 1,000 entries with 200 rules."""

from functools import partial

from benchmarks import fixtures, notes
from benchmarks.hooks import send_event
from benchmarks.measuring import (
    cli,
    core_imports,
    expect,
    medians_in_turn,
    milliseconds,
    output_of,
    times_in_turn,
    timing,
)
from benchmarks.report import Comparison, compared
from tests.repos import commit, entry, git, save

REVIEW_TARGET, HOOK_TARGET = 3.0, 2.5
EDITED = fixtures.source_file(5)


def with_rule(number):
    """One rule in ten holds for every Python file, and each other for one module."""
    note = notes.note(number)
    paths = '"*.py"' if number % 50 == 0 else f"{note.module}/**"
    rule = {"forbid": f"['\\b{note.keyword}\\.(load|call)s?\\(']"}
    rule |= {"require": "['^# Module']"} if number % 20 == 0 else {}
    return entry(note.id, note.title, paths, note.body, **rule)


def code(number, lines):
    calls = (f"    value_{n} = compute(value_{n - 1}, limit={number + n})\n" for n in lines)
    return "# Module\n" + "".join(calls)


def after_edit(root, text, expected, number):
    """Each session begins a turn and writes a line of its own. Only the last hook is timed."""
    session = f"{expected}{number}"
    save(root, {EDITED: text.rpartition("\n")[0] + "\n"})
    send_event(root, session, "UserPromptSubmit", prompt="Go on")
    save(root, {EDITED: f"{text}  # {number}\n"})
    call = {"tool_name": "Edit", "tool_input": {"file_path": str(root / EDITED)}}
    return milliseconds(lambda: expect(expected, send_event(root, session, "PostToolUse", **call)))


def run(bench):
    count, changed = bench.size(1000), bench.size(500)
    files = {fixtures.source_file(n): code(n, range(200)) for n in range(count)}
    files |= notes.entries(range(count))
    files |= {path: text for n in range(0, count, 5) for path, text in with_rule(n).items()}
    root = fixtures.repository(bench.folder / "app", files)
    git(root, "checkout", "--quiet", "-b", "change")
    # Forty lines of each file are replaced, in four places.
    lines = [n + 1000 * (n % 50 < 10) for n in range(200)]
    change = {fixtures.source_file(n): code(n, lines) for n in range(changed)}
    commit(root, "Change", change | {"src/m0/new.py": "# Module\ntopic00000.load(f)\n"})

    def diff(_):
        output_of("git", "diff", "main", cwd=root)

    review = cli(root, "review", "--base", "main", expecting="1 violation")
    reviewed, diffed, imports = times_in_turn([review, diff, core_imports], bench.rounds(9))
    rows = [
        Comparison(
            "`review`", reviewed, "`git diff` + core imports", diffed + imports, REVIEW_TARGET
        )
    ]
    send_event(root, "first", "SessionStart")  # which builds the index of links
    edits = {
        "Hook after a harmless edit": (change[EDITED] + "pass", "kx:d"),
        "Hook after an edit that breaks a rule": (change[EDITED] + "topic00005.call()", ":202"),
    }
    for name, edit in edits.items():
        taken, imports = medians_in_turn(
            [partial(after_edit, root, *edit), timing(core_imports)], bench.rounds(15)
        )
        rows.append(Comparison(name, taken, "core imports", imports, HOOK_TARGET))
    return compared(rows)
