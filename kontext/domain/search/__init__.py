"""Finding entries, documents, commits and notes by their words.

`units` says what is indexed, and `words` how any text is split. `query` turns a question into
look-ups, `ranking` scores what the index answers, and `meaning` joins a model's opinion to that.
`hits` puts the matches in their final order. The index itself is an adapter.

A search for "why is orderTotal rounded?" looks up `order`, `total`, `ordertotal` and `round`, and
favours entries and commits over manuals, because it asks for a reason.
"""
