r"""A checkout's records taken together: where they are, which hold, and what they govern.

`settings` and `layout` say which folders to look in. `record_reader` reads each file there, and
`membership` drops those that are no records. The rest make a `Catalog`, which resolves names and
supersession and matches paths. `snapshot` joins it with what git says, and `listing` shows an entry
with the marks that qualify it.

>>> from kontext.domain.knowledge.catalog import Catalog
>>> from kontext.domain.knowledge.layout import EntryFolder
>>> from kontext.domain.knowledge.record_reader import read_record
>>> folder = EntryFolder(".ai/decisions", "decision")
>>> data = b"---\ntitle: Prices are cents\npaths: [src/cart]\n---\n"
>>> catalog = Catalog([read_record(".ai/decisions/cents.md", data, folder)])
>>> [entry.id for entry in catalog.governing_files(["src/cart/total.py"])]
['cents']
"""
