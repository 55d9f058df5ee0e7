"""Git is spoken to in one package. import-linter cannot hold this, as a method needs no import."""

import ast
from pathlib import Path

import kontext

SOURCE = Path(kontext.__file__).parent
TEXTS = {file.relative_to(SOURCE).as_posix(): file.read_text() for file in SOURCE.rglob("*.py")}


def runs_git(node):
    is_runner = isinstance(node, ast.Attribute) and node.attr in ("run", "line", "run_on_files")
    return is_runner and ast.unparse(node.value).lower().endswith("git")


def find_files(text):
    return {file for file, source in TEXTS.items() if text in source}


def test_only_the_git_adapter_spells_out_commands():
    running = {
        file for file in find_files("git.") if any(map(runs_git, ast.walk(ast.parse(TEXTS[file]))))
    }
    assert {file.rpartition("/")[0] for file in running | find_files("run_program(")} == {
        "adapters/git"
    }


def test_only_the_repository_chooses_a_reader_of_objects_and_finds_fork_points():
    assert (
        find_files("QuickestObjects(")
        == find_files('"merge-base"')
        == {"adapters/git/repository.py"}
    )
    assert find_files("ProgramObjects(") == {"adapters/git/object_readers.py"}
