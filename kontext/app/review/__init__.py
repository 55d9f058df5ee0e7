"""The operations that keep entries true: `review`, `check`, `drift`, `confirm` and `verify`.

For `kontext review`, `changes` finds the base and reads the added lines of the checkout and its
submodules, and `before_after` reads the entries on both sides. `rule_sources` adds the rules of the
default branch, of sources and of superprojects. `violations` has `domain.review` find the breaches,
reading through `contents` what a patch leaves out, and `review` puts them in a report.
"""
