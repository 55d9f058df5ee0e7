"""A progress bar on the terminal, for work that turns out to be long."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from kontext.domain.text import one_line

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_PATIENCE_SECONDS = 0.3


class ProgressLine:
    """Nothing is drawn, or imported, for a call that ends quickly."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _PATIENCE_SECONDS
        self._shown: tuple[Progress, TaskID] | None = None

    def __call__(self, doing: str, done: int, total: int) -> None:
        doing = one_line(doing).replace("[", "\\[")  # a folder's name is not rich's markup
        if self._shown is None and time.monotonic() >= self._due:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._shown = bar, bar.add_task(doing)
            bar.start()
        if self._shown is not None:
            bar, task = self._shown
            bar.update(task, description=doing, completed=done, total=total, refresh=True)

    def __enter__(self) -> ProgressLine:
        return self

    def __exit__(self, *_: object) -> None:
        if self._shown is not None:
            self._shown[0].stop()
