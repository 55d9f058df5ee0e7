"""The operations that keep entries true: `review`, `check`, `drift`, `confirm` and `verify`.

For `kontext review`, `changes` finds the base and reads the added lines of the checkout and its
submodules, and `before_after` reads the entries on both sides. `domain.review` finds the breaches,
and `review` puts them in a report with the entries that the change affects.
"""
