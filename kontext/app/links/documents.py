"""The documents that a brief gives for the files and folders in focus."""

from collections.abc import Sequence

from kontext.adapters.links.documents import find_document_mentions, list_current_documents
from kontext.app.call import Call
from kontext.app.links.gathering import (
    is_served,
    list_named_documents,
    make_time_limit,
    open_link_index,
    open_owner,
)
from kontext.app.notes import attempt_quietly
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.documents import DocumentMention, choose_best_sections, join_mentions
from kontext.domain.links.scope import MOST_INFERRED_FOR, choose_linkable_foci
from kontext.domain.records.globs import Focus


def find_document_sections(
    call: Call, knowledge: CheckoutKnowledge, foci: Sequence[Focus]
) -> list[DocumentMention]:
    """The sections of documents that are about the files and folders in focus, best first."""
    reader = call.reader(knowledge.view)
    asked = [focus for focus in choose_linkable_foci(foci) if not focus.is_glob][:MOST_INFERRED_FOR]
    places = [
        f"{focus.path}/" if focus.is_folder else focus.path
        for focus in asked
        if focus.is_folder or is_served(call, knowledge, focus.path)
    ]

    def gather() -> list[DocumentMention]:
        if not places or not (documents := list_current_documents(reader, knowledge)):
            return []
        namings = open_link_index(
            call,
            knowledge,
            open_owner(call, knowledge),
            lambda index: find_document_mentions(
                index, places, documents, make_time_limit(call, reader), call.session.progress
            ),
        )
        best = choose_best_sections(namings, reader.tracked()) if any(namings.values()) else []
        return join_mentions(list_named_documents(call, knowledge, asked), best)

    return attempt_quietly(gather, [])
