"""What a statement of status means, in any of the languages that kontext knows.

`statements` reduces it to one of the five statuses. `supersession` finds the records that it names.

>>> from kontext.domain.records.status.statements import normalize_status
>>> from kontext.domain.records.status.supersession import find_relations
>>> normalize_status("Replaced by ADR-8"), find_relations("Replaced by ADR-8")
('superseded', [('superseded_by', '8')])
"""
