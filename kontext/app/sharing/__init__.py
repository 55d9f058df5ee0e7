"""Knowledge that crosses checkouts, branches and tools.

After `kontext inherit org`, `inheritance` reads the submodule `org` at its pin, so that its entries
govern this checkout too. `news` adds what the default branch has decided since this branch left it,
and `submodules` reads everything beneath a checkout. `export` writes entries as a host's rules
files.

`nearby` adds the sources that are cloned next door, each at its default branch, and `suggestions`
finds those that `status` proposes.
"""
