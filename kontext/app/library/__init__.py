"""The Python library, whose names `kontext.__all__` publishes.

`workspace` makes one method from each request of the table. `topology` takes a snapshot once, from
which paths can be routed without the disk.

    kontext.open(".").unwrap().brief(["src/cart.ts"])
"""
