"""Which checkout owns a path, and what may be done there.

A `Topology` records the checkouts and paths that were seen. `Relations` says how they relate to
home, `Router` follows an argument through folders and links to its owner, and `confinement` decides
whether a call may change that. While gathering, the same questions are first put to the disk
through `Facts`, which shows what the snapshot must hold.

    found = Router(Relations(topology)).locate("pricing/src/round.ts:2")
    found.checkout.root, found.path, found.lines  # "/srv/shop/pricing", "src/round.ts", (2, 2)
"""
