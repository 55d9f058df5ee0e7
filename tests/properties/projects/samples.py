from kontext.domain.projects import editing, lifecycle
from kontext.domain.projects.context import assemble_context, list_needed_pins
from kontext.domain.projects.editing import EMPTY
from kontext.domain.projects.project import Pin, Pinned


def pin(path, version=0):
    return Pin("/app", path, f"{version:040}", f"{path}@{version}", "/app/.git")


def new_project(instructions="Be brief.", assets=()):
    project = editing.create("project-1", "Shop", instructions, EMPTY, []).unwrap().value
    for name in assets:
        project = editing.add_asset(project, Pinned(name, name, pin(name))).unwrap().value
    return project


def new_task(project, text="Look", ids=()):
    message = lifecycle.compose_message(project, text, ids).unwrap()
    return lifecycle.create("task-1", project, message, "/app").unwrap().value


def context_of(task, number=1, body=lambda pin: f"body of {pin.blob}"):
    message = task.messages[number - 1]
    return assemble_context(
        task, message, {pin: body(pin) for pin in list_needed_pins(task, message)}
    )
