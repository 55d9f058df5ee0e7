"""Reading a checkout's knowledge, from its working tree or from one of its commits.

`CheckoutReader` joins the disk, git and the cache for one `View`. `store` parses only the records
whose stamps have changed, and `evidence` looks for the code that entries quote.

    reader = CheckoutReader(repository, view)
    store = reader.store(reader.well_known(), submodules=(), given=())
    store.catalog.active  # the entries that hold, newest first
"""
