import subprocess
import sys
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from kontext.domain.projects.project import matches_query
from kontext.domain.records.editing.new_record import make_slug
from kontext.domain.search.units import cut_snippet
from kontext.domain.search.words import make_searchable
from kontext.domain.text import decode, detect_encoding, fold_text

UNICODE = ["utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8"]


def by_the_mark(data):
    """The model: a byte order mark decides, else UTF-8 if that is valid, else cp1252."""
    marked = [name for name in UNICODE if data.startswith("\ufeff".encode(name))]
    for name in marked[:1] or ["utf-8", "cp1252"]:
        try:
            text = data.decode(name).removeprefix("\ufeff")
        except UnicodeDecodeError:
            continue
        return None if "\0" in text else text.replace("\r\n", "\n").replace("\r", "\n")
    return None


texts = st.builds(str.__mul__, st.text(st.characters(codec="utf-8")), st.sampled_from([1, 300]))
files = st.one_of(
    texts.map(str.encode),
    st.builds(lambda text, name: f"\ufeff{text}".encode(name), texts, st.sampled_from(UNICODE)),
    st.text(st.characters(codec="cp1252")).map(lambda text: text.encode("cp1252")),
    st.binary(),
)


@given(files)
@example(b"")
@example("# T\n\n→ ✓ ✗".encode())
@example("½".encode("cp1252"))
@example("\ufeff€".encode("utf-16-be"))
@example(b"\xef\xbb\xbf---\nstatus: rejected \xe9")
@example(b"\x89PNG\r\n\x1a\n\0\0")
def test_decoding_agrees_with_the_model_and_can_be_undone(data):
    expected = by_the_mark(data)
    if expected is not None:
        mark, encoding = detect_encoding(data)
        assert mark + data[len(mark) :].decode(encoding).encode(encoding) == data
    # Broken UTF-16 without a single NUL may be cp1252 that begins with "ÿþ".
    if expected is not None or b"\0" in data or not data.startswith((b"\xff\xfe", b"\xfe\xff")):
        assert decode(data) == expected


def test_utf_8_is_read_without_loading_the_detector():
    code = "import sys; from kontext.domain.text import decode; decode('é'.encode())\n"
    code += "assert 'charset_normalizer' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("word", "plain"), [("Łódź", "lodz"), ("Größe", "grosse"), ("Ærø", "aero"), ("Þór", "thor")]
)
def test_every_search_folds_alike(word, plain):
    assert fold_text(word) == make_slug(word) == plain
    assert matches_query(plain, word) and matches_query(word, plain)
    assert cut_snippet(f"Other.\n{word}", [plain]) == word
    assert (
        unicodedata.normalize("NFD", make_searchable(word)).encode("ascii", "ignore").lower()
        == plain.encode()
    )


@given(st.text())
@example("Łódź™")
def test_words_that_an_earlier_version_folded_and_stored_still_match(name):
    letters = unicodedata.normalize("NFKD", name.casefold())
    stored = "".join(letter for letter in letters if not unicodedata.combining(letter))
    assert matches_query(name, stored) and matches_query(name, fold_text(name))
