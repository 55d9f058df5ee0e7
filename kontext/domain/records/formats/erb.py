"""Markdown in an ERB template: `<% ... %>` is a site generator's code, and `<%%` means `<%`."""

import re

from kontext.domain.records.formats.markdown import Markdown
from kontext.domain.records.outline import Outline

_TAG = r"<%%|<%(?:[^%<]|%(?!>)|<(?!%))*+%>"


class Erb(Markdown):
    def read(self, file: str, text: str, adr: bool) -> Outline:
        return super().read(file, re.sub(_TAG, _blank_code, text), adr)

    def escape(self, text: str) -> str:
        return text.replace("<%", "<%%")


FORMAT = Erb()


def _blank_code(tag: re.Match[str]) -> str:
    return "<%" if tag[0] == "<%%" else re.sub(r".", " ", tag[0])
