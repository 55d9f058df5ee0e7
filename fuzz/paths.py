"""Fuzz the readers of paths, references, globs and search queries.

Install atheris, then: python fuzz/paths.py -max_total_time=120 -max_len=120 -timeout=5
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import atheris
from returns.pipeline import is_successful

with atheris.instrument_imports(include=["kontext"]):
    import kontext
    from kontext.app.library.workspace import Workspace
    from kontext.domain.records.globs import Focus, Glob, find_broken_limit
    from kontext.domain.routing.paths import is_within, parse_repo_path
    from kontext.domain.routing.references import format_reference, parse_reference

# Random bytes seldom spell syntax, so the bytes from 0x80 up stand for whole pieces of it.
PIECES = [
    *("/", "../", "./", "~/", "file://", "src", "a.py", "inner", "loop", "exit", ".git", ".env"),
    *("kx:", "file:", "git:", "inbox:", "cents", "HEAD", "@0123456789ab", "%2F", "%00", "%FF"),
    *(":1", ":9-2", "#L1-L2", "#top", "**", "/**/", "{a,b}", "{1..9}", "{a..Z}", "[a-z]", "[!"),
    *("[[:alpha:]]", "[z-a]", "\\", "^{", "@{", ":/", " AND ", " NEAR(", '"', "orderTotal"),
    *("é", "e\u0301", "٣", "²", "İ", "ß", "日本", "\u2028", "\ufeff", "\udce9", "\ud800", "\ufdfa"),
]
FILES = sorted(["a.py", "src/a.py", "src/b/[id].tsx", "src/b/c/.d", "é/a b"])


def build(base: Path) -> Workspace:
    home = base / "home"
    for root in (home, home / "inner"):
        entry = root / ".ai/decisions/cents.md"
        for file in (entry, *(root / name for name in FILES)):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("# Top\n\nThe orderTotal is 日本語 cents.\n")
        for command in ("init -q", "add .", "-c user.name=F -c user.email=f@f commit -qm Begin"):
            subprocess.run(["git", "-C", root, *command.split()], check=True)
    (home / "loop").symlink_to("loop")
    (home / "exit").symlink_to(base)
    os.environ["HOME"] = str(home)
    return kontext.open(home).unwrap()


def check_route(workspace: Workspace, text: str) -> None:
    first, again = workspace.route([text, text]).unwrap().routes
    assert first == again and first.input == text
    if first.owner:
        assert first.path is not None and not first.path.startswith("/")


def check_reference(text: str) -> None:
    parse_reference(text, "kx")
    path = parse_repo_path(text)
    if path and "\ud800" not in path and "\udce9" not in path:
        printed = format_reference("file", "", path)
        assert printed.isprintable() and " " not in printed
        assert parse_reference(printed, "kx") == ("file", "", path, None)


def check_glob(text: str) -> None:
    if find_broken_limit([text]):
        return
    pattern = Glob(text)
    pattern.specificity()
    selected = pattern.select(FILES)
    for file in FILES:
        if file in selected and is_within(file, "src"):
            assert pattern.overlaps(Focus("src", True, contents=FILES[1:4]))
    if parse_repo_path(text) == text:
        assert pattern.covers(text)


def check_call(workspace: Workspace, choice: int, text: str) -> None:
    result = [
        lambda: workspace.search(text),
        lambda: workspace.read(text),
        lambda: workspace.brief([text]),
        lambda: workspace.log(at=text),
        lambda: workspace.log(dir=text),
        lambda: workspace.why(text),
        lambda: workspace.inbox("show", [text]),
    ][choice % 7]()
    assert is_successful(result) or choice % 7 not in (0, 2)  # any text is a query, and a focus
    shown = str(result.unwrap() if is_successful(result) else result.failure())
    assert "\x1b" not in shown and shown.encode()


def check(workspace: Workspace, given: bytes) -> None:
    choice, data = given[0] if given else 0, given[1:]
    text = "".join(chr(b) if b < 0x80 else PIECES[b % len(PIECES)] for b in data)
    check_reference(text)
    check_glob(text)
    if choice % 8 == 7:
        check_route(workspace, text)
    else:
        check_call(workspace, choice % 8, text)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        opened = build(Path(folder).resolve())
        atheris.Setup(sys.argv, lambda given: check(opened, given))
        atheris.Fuzz()
