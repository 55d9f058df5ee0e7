"""Knowledge from elsewhere: what a checkout inherits, and what its default branch has decided.

With `[[inherit]] from = "org"`, `inheritance` lets the submodule's entries govern the checkout,
which is called the heir. An entry of the heir with `supersedes: org/utc` overrides that one, for
the heir alone. `news` marks what has changed on the default branch, and `clones` lets a folder of
clones answer as one.

`nearby` chooses the sources that are cloned next door, and `records_repository` says which clones
may be discovered.
"""
