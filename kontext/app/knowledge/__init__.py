"""Reading what a checkout knows, for every other feature.

`snapshot` reads the settings and entries of a view once for each call. A view is a working tree, or
a commit that `revisions` opens. `freshness` adds the marks that need git or the inbox, and
`served_files` and `quotes` decide what text may be shown. Only `editing` writes.

    knowledge = read_knowledge(call, checkout)
    list_entries(call, knowledge, knowledge.catalog.active)
"""
