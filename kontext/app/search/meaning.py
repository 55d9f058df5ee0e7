"""The model that a clone has switched on, and what it adds to a search."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from kontext.adapters.errors import MachineError
from kontext.adapters.semantic.switch import Switch, has_extra, read_switch
from kontext.app.call import Call
from kontext.app.knowledge.state import find_state_owner
from kontext.domain.routing.topology import Checkout
from kontext.domain.search import reasons

if TYPE_CHECKING:
    from kontext.adapters.cache.search_index import SearchIndex
    from kontext.adapters.semantic.vectors import Vectors
    from kontext.domain.search.ranking import ScoredText

_MOST_NEW_IN_A_READ = 1000
_NO_EXTRA = "the `semantic` extra is not installed"


def find_clone_dir(call: Call, checkout: Checkout) -> str:
    """The git directory with the switch and the vectors. A submodule has its superproject's."""
    return find_state_owner(call, checkout).common_dir


def choose_vectors(
    call: Call, checkout: Checkout | None, text: str, most_new: int = _MOST_NEW_IN_A_READ
) -> Vectors | None:
    """It is None where search by meaning is off, or would not help with this text."""
    if not (switched_on := _find_switch(call, checkout)):
        return None
    from kontext.domain.search.meaning import is_english_query, is_plain_language

    if not is_plain_language(text):
        return None
    vectors = open_vectors(call, *switched_on, most_new)
    return vectors if is_english_query(text, vectors.model.knows) else None


def find_vectors(call: Call, checkout: Checkout, most_new: int) -> Vectors | None:
    """It is None where search by meaning is off."""
    switched_on = _find_switch(call, checkout)
    return open_vectors(call, *switched_on, most_new) if switched_on else None


def _find_switch(call: Call, checkout: Checkout | None) -> tuple[str, Switch] | None:
    own = checkout if checkout and call.relations().in_workspace(checkout) else call.home
    if own is None or (switch := read_switch(clone := find_clone_dir(call, own))) is None:
        return None
    return clone, switch


def open_vectors(call: Call, clone: str, switch: Switch, most_new: int) -> Vectors:
    try:
        from kontext.adapters.semantic.model import UnusableModel, load_model
        from kontext.adapters.semantic.vectors import Vectors
    except ImportError:
        raise MachineError(reasons.WORDS_ONLY(cause=_NO_EXTRA)) from None
    try:
        model = load_model(switch.folder)
    except UnusableModel as error:
        raise MachineError(reasons.WORDS_ONLY(cause=error if has_extra() else _NO_EXTRA)) from None
    if model.checksum != switch.checksum:
        raise MachineError(reasons.WORDS_ONLY(cause=f"the model in {switch.folder} has changed"))
    return Vectors(model, clone, call.session.progress, most_new)


def rerank_by_meaning(
    index: SearchIndex,
    vectors: Vectors,
    by_words: list[ScoredText],
    text: str,
    kinds: Collection[str],
    limit: int,
) -> list[ScoredText]:
    """The matches by words, ranked anew and joined by the texts that the model finds near."""
    from kontext.domain.search.hits import make_shortlist
    from kontext.domain.search.meaning import (
        NearText,
        choose_passages_to_embed,
        fuse_rankings,
        list_near,
    )
    from kontext.domain.search.query import split_query

    first = make_shortlist(by_words, limit)
    query, sections = vectors.model.embed_query(text), {it.unit: it.section for it in first}
    nearest = vectors.nearest(index, query, kinds, limit, sections)
    indexed = index.units(sections | {each.unit: each.section for each in nearest})
    units = {id: each.unit for id, each in indexed.items()}
    passages = choose_passages_to_embed(first, units)
    cosines = vectors.similarities(query, list(passages.values()))
    nearest += [NearText(id, sections[id], it) for id, it in zip(passages, cosines, strict=True)]
    return fuse_rankings(
        by_words, list_near(units, sections, nearest), units, len(split_query(text))
    )
