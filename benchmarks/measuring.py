"""Timing that a busy machine cannot bias, of calls whose answers are checked."""

import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Bench(NamedTuple):
    """What one part is given."""

    folder: Path
    is_quick: bool = False
    peers: Path | None = None
    model: Path | None = None
    kills: int = 1000

    def size(self, full):
        return full // 10 if self.is_quick else full

    def rounds(self, full):
        return min(full, 2) if self.is_quick else full


def milliseconds(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return (time.perf_counter() - start) * 1000


def medians_in_turn(samplers, rounds, warm_up=1):
    """Each sampler is given the round's number. They take turns, so a slow spell slows them all."""
    samples = [[sample(number) for sample in samplers] for number in range(warm_up + rounds)]
    return [statistics.median(taken) for taken in zip(*samples[warm_up:], strict=True)]


def timing(action):
    return lambda number: milliseconds(action, number)


def times_in_turn(actions, rounds, warm_up=1):
    return medians_in_turn(list(map(timing, actions)), rounds, warm_up)


def expect(wanted, answer):
    if wanted not in answer:
        raise AssertionError(f"{wanted!r} is not in the answer: {answer[:500]}")
    return answer


def output_of(*command, **options):
    finished = subprocess.run(command, capture_output=True, text=True, **options)
    if finished.returncode:
        raise AssertionError(f"{command} failed: {finished.stderr or finished.stdout}")
    return finished.stdout


def cli(root, *arguments, expecting):
    """An action that runs one kontext command."""
    return lambda _: expect(expecting, output_of("kontext", *arguments, cwd=root))


def core_imports(_):
    output_of(sys.executable, "-c", "import click, returns.result, pyrsistent, sqlite3")
