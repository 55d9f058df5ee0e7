"""Judging the code that an entry or a candidate already quotes by the files that it came from."""

from collections.abc import Collection, Iterator

from kontext.adapters.checkout.evidence import find_files_with_quote
from kontext.adapters.git.object_readers import read_texts
from kontext.app.call import Call
from kontext.app.notes import attempt_quietly
from kontext.domain.inbox.candidate import Draft
from kontext.domain.knowledge.file_gate import check_off_limits
from kontext.domain.knowledge.quoted_secrets import (
    SourceFile,
    find_known_secrets,
    find_quoted_secrets,
    list_known_secrets,
)
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.records.evidence import HEADING, Quote, find_all_quotes, holds_quote
from kontext.domain.routing import paths
from kontext.domain.secrets.redaction import UNCHECKED, Secret, find_secrets, replace_secrets


class QuoteRedactor:
    """Finds secrets in the code that one checkout's entries quote.

    Each quoted file is scanned once.
    """

    def __init__(self, call: Call, knowledge: CheckoutKnowledge) -> None:
        self._call, self._knowledge = call, knowledge
        self._reader = call.reader(knowledge.view)
        self._scanned: dict[str, SourceFile] = {}

    def find_secrets(self, text: str) -> list[Secret]:
        """The places in an entry's text where it quotes a secret of another file."""
        quotes = find_all_quotes(text)
        return find_quoted_secrets(
            text, [(q, self._scan(s)) for q in quotes for s in self._read_source_texts(q)]
        )

    def redact(self, text: str) -> str:
        """Redact a text that is to be shown. If git fails, its quotes are left out whole."""
        if (secrets := attempt_quietly(lambda: self.find_secrets(text), None)) is not None:
            return replace_secrets(text, secrets)
        for quote in find_all_quotes(text):
            text = text.replace(quote.text, UNCHECKED) if quote.text else text
        return text

    def redact_evidence(self, draft: Draft, *, is_for_showing: bool) -> str:
        """Redact a draft's quotes again, since a secret may have got in when it was captured."""
        above = "\n".join([*draft.evidence, HEADING, ""])
        text = above + draft.quoted
        safe = (
            self.redact(text) if is_for_showing else replace_secrets(text, self.find_secrets(text))
        )
        return safe.partition(f"{HEADING}\n")[2]

    def list_known_secrets(self, draft: Draft) -> dict[str, str]:
        """The secrets of the files that a draft quotes, which its own words must not repeat."""
        quotes = find_all_quotes("\n".join([*draft.evidence, HEADING, draft.quoted]))
        return list_known_secrets(self._scan(s) for q in quotes for s in self._read_source_texts(q))

    def redact_draft(self, draft: Draft) -> Draft:
        """Redact all of a stored draft that is to be written as an entry."""
        known = self.list_known_secrets(draft)
        title, summary, body = (
            replace_secrets(text, find_known_secrets(text, known))
            for text in (draft.title, draft.summary, draft.body)
        )
        quoted = self.redact_evidence(draft, is_for_showing=False)
        return draft._replace(title=title, summary=summary, body=body, quoted=quoted)

    def _scan(self, text: str) -> SourceFile:
        if text not in self._scanned:
            allowed = self._knowledge.settings.allowed_secrets
            self._scanned[text] = SourceFile(text, find_secrets(text, allowed))
        return self._scanned[text]

    def _read_source_texts(self, quote: Quote) -> Iterator[str]:
        """Git is asked only when the lines have left the file, or have been changed there."""
        if check_off_limits(quote.path):
            return
        yield (today := self._reader.text(quote.path))
        if quote.text and not holds_quote(today, quote.text):
            yield from self._read_earlier_versions(quote)
            others = find_files_with_quote(self._reader, quote, self._knowledge.catalog.files)
            yield from map(self._reader.text, others)

    def _read_earlier_versions(self, quote: Quote) -> Collection[str]:
        """Read the file as it was quoted, as HEAD has it and as it is staged, from its owner."""
        place = paths.join(self._knowledge.view.root, quote.path)
        [found] = self._call.locate([place], None, exact=True)
        if found.checkout is None:
            return ()
        names = (f"{revision}:{found.path}" for revision in (quote.ref.revision, "HEAD", ":0"))
        return read_texts(self._call.repository(found.checkout).git, names).values()
