"""`kontext hook`, which hosts and git run. It imports nothing before it has tried a server."""

import os
import sys

from kontext.adapters.hook_client import offer_event

_GIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg")
_LARGEST_EVENT = 64 * 1024 * 1024  # one may hold the whole file that is being written


def run_hook(arguments: list[str], start: str = ".") -> int:
    """The exit status. Nothing may stop an agent's tool."""
    if arguments and arguments[0] in _GIT_HOOKS:
        from kontext.app.hooks.git_main import run_git_hook

        return run_git_hook(arguments, start)
    try:
        match [word for each in arguments for word in each.split("=", 1)]:
            case ["--host", host] if not sys.stdin.isatty():
                if reply := _answer(host, sys.stdin.buffer.read(_LARGEST_EVENT), start):
                    print(reply, flush=True)
            case _:
                pass
    except Exception:
        return 0
    return 0


def _answer(host: str, event: bytes, start: str) -> str:
    try:
        start = os.path.realpath(start)
    except OSError:  # The directory was removed, and nothing relative to it exists.
        start = "/nonexistent"
    reply, abandoned = offer_event(host, event, start, os.environ)
    if reply is not None:
        return reply
    from kontext.app.hooks.events import answer_alone

    return answer_alone(host, event, start, abandoned)
