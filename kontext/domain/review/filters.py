"""Files of which git stores something other than their text, as with Git LFS or encryption.

kontext runs no filter, so the working copy is the only place where that text can be found.
"""

import re

from kontext.domain.review import reasons
from kontext.domain.review.change import AddedLines, ChangedFile
from kontext.domain.review.file_text import decode_leniently
from kontext.domain.routing.paths import basename

# These store text, such as Base64, which only their name tells from the file's own.
_HIDING_FILTERS = r"(?i)crypt|sops|secret|vault|annex|\bfat\b"
_TEXT_NAME = (
    r"(?i)\.?[^.]+|.*\.(?:txt|md|rst|[ct]sv|json[lc5]?|ndjson|ya?ml|toml|ini|cfg|conf|env|log|lock"
    r"|properties|xml|html?|s?css|sql|ipynb|proto|graphql|tf|tfvars|(?:ba|z)?sh|ps1|pyi?|[cm]?[jt]sx?"
    r"|vue|svelte|go|rs|rb|php|pl|lua|r|java|kts?|scala|swift|dart|cs|exs?|[ch](?:c|h|pp|xx)?)"
)


def look_behind_filter(
    file: ChangedFile, driver: str, stored: bytes, saved: bytes | None
) -> ChangedFile:
    """The file as rules must see it. If its text was hidden, all of its lines count as added."""
    stored_text = decode_leniently(stored)
    text = stored_text if saved is None else decode_leniently(saved)
    binary = file._replace(content="binary", added=(), removed=b"", whole=None)
    if saved in (None, stored) or (text is not None and text == stored_text):
        if stored_text is not None and not re.search(_HIDING_FILTERS, driver):
            return file
        # With no content to look at, only the name can tell a picture from a source file.
        is_text = re.fullmatch(_TEXT_NAME, basename(file.path))
        return binary._replace(unread=reasons.HIDDEN_BY_FILTER(name=driver)) if is_text else binary
    if text is None:
        return binary
    if stored_text is not None and _is_only_tidied(stored_text, text):
        return file
    return file._replace(content="text", added=[AddedLines(1, text)], removed=b"", whole=text)


def _is_only_tidied(stored: str, saved: str) -> bool:
    """A filter that strips a notebook's output, or formats code, leaves most words as they are."""
    kept, written = (set(re.findall(r"[^\W\d]{2,}", text)) for text in (stored, saved))
    return 2 * len(kept & written) > len(kept)
