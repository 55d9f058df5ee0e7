"""Comments that excuse a line from a rule, such as `# kontext: allow org/no-eval`."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice, takewhile
from posixpath import normpath
from typing import NamedTuple

from kontext.domain.routing import paths

_WAIVER = r"kontext: ?allow +([^\s,]+(?:, *[^\s,]+)*)"
# It opens with a comment's mark, and has no second one, as `#include <x> // kontext: ...` has.
_COMMENT_LINE = r"\s*+(?:[^\w\s]++|REM\b)(?:(?!\s(?://|/\*|#|--|<!--)).)*?kontext:"
_MOST_STACKED = 10


class Waiver(NamedTuple):
    way: str  # to the checkout that holds the entry; empty if the name stands alone
    name: str

    def leads_to(self, root: str, start: str, known: set[str]) -> bool:
        """Whether the way, taken from the checkout `start`, means the one at `root`.

        A reference may have been copied from a superproject's report, or name a person's clone. So
        a way that leads to none of the `known` checkouts is compared with the end of `root`.
        """
        place = normpath(paths.join(start, self.way))
        if place in known:
            return place == root
        tail = re.sub(r"^(?:\.\./)*+", "", f"{self.way}/")
        return f"{root}/".endswith(f"/{tail}")


def find_waivers(text: str) -> Iterator[Waiver]:
    for listed in re.findall(_WAIVER, text) if "kontext:" in text else ():
        for word in listed.split(","):
            # A comment's end may touch the id, and a reference has a scheme and maybe a revision.
            name = re.sub(r"(?:-->|\W)*$", "", word.strip(" `'\"")[:300])
            way, _, name = re.sub(r"^kx:|@[0-9a-f]+$", "", name).rpartition("/")
            yield Waiver(way, name)


def read_waivers_above(lines: Mapping[int, str], number: int) -> str:
    """The waivers that stand alone above a line. One that follows code is that code's alone."""
    above = (lines.get(each, "") for each in range(number - 1, 0, -1))
    return "\n".join(
        takewhile(
            lambda it: "kontext:" in it and re.match(_COMMENT_LINE, it),
            islice(above, _MOST_STACKED),
        )
    )
