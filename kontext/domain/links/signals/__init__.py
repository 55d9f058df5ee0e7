"""The ways in which an entry can be tied to a file, one module for each.

A module defines `SIGNAL`, a `protocol.Signal`, and `registry.SIGNALS` lists it. Indexing,
gathering, ranking and the reasons that are given all go through that list. A signal that needs
nothing but the facts about a file takes one function:

    SIGNAL = Signal("todo", score_file=_score_file, half_a_case=0.5)
"""
