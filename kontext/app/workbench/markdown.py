"""A model's or a document's Markdown, as HTML that runs nothing and loads nothing."""

import re
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

_WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


@lru_cache(maxsize=256)
def render_html(text: str) -> str:
    tokens = _PARSER.parse(text.encode(errors="replace").decode())
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"  # beneath the page's own headings
        if style := token.attrs.pop("style", None):  # the page's policy forbids inline styles
            token.attrSet("class", f"align-{str(style).rpartition(':')[2]}")
        if token.children:
            token.children = [each for child in token.children for each in _make_harmless(child)]
    html: str = _PARSER.renderer.render(tokens, _PARSER.options, {})
    return html


def strip_title(text: str, title: str) -> str:
    """Drop a leading heading that repeats the title, which the page shows itself."""
    first, _, rest = text.lstrip().partition("\n")
    return rest if first.startswith("# ") and first.rstrip().endswith(title) else text


def _make_harmless(token: Token) -> list[Token]:
    if token.type == "image":
        words = Token("text", "", 0, content=f"[image: {token.content or 'untitled'}]")
        return [_make_link(str(token.attrs["src"])), words, Token("link_close", "a", -1)]
    return [_make_link(str(token.attrs["href"])) if token.type == "link_open" else token]


def _make_link(address: str) -> Token:
    """Only the web can be linked to. A file's path is shown when the link is pointed at."""
    link = Token("link_open", "a", 1, attrs={"title": address})
    if _WEB_ADDRESS.match(address):
        link.attrs.update(href=address, target="_blank", rel="noopener noreferrer")
    return link
