"""Gathering for links between entries and files, and the `link` operation.

For `pay/sum.py`, gathering reads the file, brings the link index up to date as far as there is
time, and hands the facts to the signals of `domain.links`. `link` proposes `paths` from them.
"""
