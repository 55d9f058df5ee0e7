"""Starting points for a project."""

from dataclasses import dataclass

from returns.result import Failure, Result, Success

from kontext.domain.projects import reasons
from kontext.domain.refusals import Refusal


@dataclass(frozen=True, slots=True)
class Template:
    name: str
    summary: str
    instructions: str
    todos: tuple[str, ...]


EMPTY = Template("empty", "Nothing but a name", "", ())
TEMPLATES = (
    EMPTY,
    Template(
        "feature",
        "Build something new",
        "Follow the decisions and conventions that govern the files you change, and say so when "
        "one stands in the way. Work in small steps, each with its tests.",
        ("Agree on the behaviour", "Build it, with tests", "Update the documentation"),
    ),
    Template(
        "bugfix",
        "Find a fault's cause and mend it",
        "Reproduce the fault before changing anything. Mend the cause with the smallest change "
        "that does, and add a test that fails without it.",
        ("Reproduce the fault in a test", "Find and mend the cause", "Capture what was learned"),
    ),
    Template(
        "review",
        "Judge a change without editing it",
        "Change no files. Report findings by severity, each with its file, line and evidence, and "
        "name any decision that the change contradicts.",
        ("Check the behaviour", "Check the tests", "Check it against the team's decisions"),
    ),
    Template(
        "research",
        "Compare options and propose a decision",
        "Keep what you observed apart from what you infer, and cite a source for each claim. End "
        "with one recommendation and its costs.",
        ("State the question", "Compare the options", "Propose a decision"),
    ),
)


def template_named(name: str) -> Result[Template, Refusal]:
    for template in TEMPLATES:
        if template.name == name:
            return Success(template)
    choices = ", ".join(template.name for template in TEMPLATES)
    return Failure(reasons.UNKNOWN_CHOICE(given=name, what="template", choices=choices))
