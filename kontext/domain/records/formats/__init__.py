"""One module for each markup language that records are written in.

Each module's `FORMAT` implements `protocol.RecordFormat`: it reads a record, splits a document into
sections, and spells what kontext writes. A format other than Markdown extends `converted`, and is
read by way of Markdown. To add one, write its module and add a line to `format_registry.FORMATS`.

>>> from kontext.domain.records.formats.protocol import load_format
>>> load_format("0007-cache.adoc").render_link("ADR-8", "0008-queue.adoc")
'xref:0008-queue.adoc[ADR-8]'
"""
