r"""Finding a record's title and fields, wherever its team puts them.

`front_matter` splits YAML or TOML into fields. `reader` searches the Markdown below it, first for
`labelled_fields` and then, if none is the status, for an `informal_status` such as a badge. Every
field keeps its line and column, so that an edit can change it and nothing else.

>>> from kontext.domain.records.header.reader import outline_text
>>> outline = outline_text("# Cache\n\n**Status:** Draft\n", 0, [], adr=True)
>>> [(field.name, field.raw, field.line) for field in outline.fields]
[('status', 'Draft', 2)]
"""
