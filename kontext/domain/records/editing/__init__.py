r"""Writing records, in the style of the team's own.

`new_record` renders a whole file. `in_place` changes one field of an existing file, through the
line edits of `lines`. Both check their work by parsing it again, and neither touches the disk.

>>> from kontext.domain.records.editing.in_place import set_paths
>>> set_paths("a.md", b"# Cache\r\n\r\n- Status: Draft\r\n", ["src/**"], adr=True).unwrap()
b'# Cache\r\n\r\n- Status: Draft\r\n- Paths: `src/**`\r\n'
"""
