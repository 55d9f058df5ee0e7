r"""One record's file: what it says, and how kontext writes and changes it.

`format_registry` names the file's format by its suffix. That format's module in `formats` turns
the text into an `Outline`, with the help of `header`. `parse` makes an `Entry` of the outline, by
rules that are the same for every format: `status` for its status and relations, `titles`, `dates`
and `summaries` for the rest. `editing` goes the other way. Nothing here knows of a second record;
that is the job of `knowledge`.

>>> from kontext.domain.records.parse import parse_entry
>>> data = b"# 7. Cache prices\n\n## Status\n\nApproved\n"
>>> entry = parse_entry("docs/adr/0007-cache.md", data, "decision", adr=True).unwrap().entry
>>> entry.id, entry.title, entry.status
('0007-cache', 'Cache prices', 'accepted')
"""
