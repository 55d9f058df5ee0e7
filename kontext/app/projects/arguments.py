"""Arguments that several requests share."""

from typing import Any

from kontext.app.requests import argument


def project_argument() -> Any:
    return argument("The project's id.", positional=True)


def task_argument() -> Any:
    return argument("The task's id.", positional=True)


def limit_argument() -> Any:
    return argument("List no more than this many.", None, bounds=(1, 2**31))
