"""Operations that only the page has. `table.PAGE_OPERATIONS` lists them.

They are ordinary requests, shaped for a screen: one returns an entry with its rendered body,
relations and challenges together. Those that change what a person has read take that version, and
refuse if it has changed since.
"""
