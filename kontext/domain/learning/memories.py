"""The notes that a host keeps for itself about a project, which no teammate sees."""

import re
from collections.abc import Iterator

from kontext.domain.documents.markdown import body_of, front_matter_of, prose_lines
from kontext.domain.learning.conversation import Remark, quotable, remark_id
from kontext.domain.learning.documents import blocks_in
from kontext.domain.links.mentions import paths_in
from kontext.domain.secrets import redact

_ABOUT_THE_PERSON = re.compile(r"(?m)^\s*type: *[\"']?user\b")
_INDEX_LINE = re.compile(r"\W*\[[^\]]*\]\([^)]*\.md\)")
_FEWEST_WORDS = 4


def memory_remarks(host: str, text: str, folder: str, date: str) -> Iterator[Remark]:
    """A file with front matter holds one note; any other has one in each paragraph or item."""
    text = redact(text)[0]
    if front := front_matter_of(text):
        notes = [] if _ABOUT_THE_PERSON.search(front.text) else [body_of(text)]
    else:
        lines = text.split("\n")
        notes = ["\n".join(lines[first:end]) for _, first, end in blocks_in(prose_lines(lines))]
    for note in notes:
        if len(note.split()) >= _FEWEST_WORDS and not _INDEX_LINE.match(note):
            quote = quotable(note.strip())
            reason = f"{host} keeps this in its private memory"
            yield Remark(remark_id(quote), 4.0, reason, quote, date, folder, [*paths_in(quote)])
