"""The `brief` and `log` operations.

For `kontext brief --focus pricing/src`, `sources` finds whose knowledge applies: the owner's, its
superprojects' and what they inherit. `domain.brief` chooses the entries, `brief` gathers the
details of only those, and the domain fits the text to the budget. `log` lists the same sources with
no budget.
"""
