"""The paths that a text names."""

import re
from collections import Counter

_ADDRESS = r"://\S*"
_PATH_LIKE = r"[A-Za-zÀ-ɏЀ-ӿ0-9_@./\[\]-]+"
# Only backticks show where `app/(shop)/page.tsx` ends, or a Chinese name in Chinese text.
# An odd character is `(`, `+` or beyond ASCII. The class is negated, which is faster to compile.
_ODD_CHARACTER = r"[^\0-')*,-\x7f]"
_ODD_PATH = rf"`(?=[^`\s]*?{_ODD_CHARACTER})((?![^`]*\(\))[\w@.+()\[\]/-]+(?:/|\.[a-z]\w*))`"
_BARE_FILE = r"`((?:Make|Docker|Container|Just|Jenkins|Gem|Rake|Proc)file)`"


def paths_in(text: str) -> Counter[str]:
    # No path has a blank in it, and few words have what a path needs.
    text = " ".join([word for word in text.split() if "/" in word or "." in word or "`" in word])
    words = re.findall(_PATH_LIKE, re.sub(f"{_ADDRESS}|{_ODD_PATH}", " ", text))
    words += re.findall(_ODD_PATH, text)
    paths = (_trim_path(word) for word in words if "/" in word or "." in word.rstrip("."))
    return Counter([*filter(None, paths), *re.findall(_BARE_FILE, text)])


def _trim_path(word: str) -> str:
    """The word without the punctuation of a sentence, a Markdown link or a relative path."""
    word = word.lstrip("[").rstrip(".]")
    while word.startswith(("./", "../", "/")):
        word = word.partition("/")[2]
    return word
