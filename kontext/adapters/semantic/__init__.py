"""Search by meaning: a local sentence model, and the vectors that it has made.

`kontext semantic on` fetches the model and writes the `switch`. A search then embeds its query,
and `vectors` finds the nearest texts. Only `switch` can be imported without the `semantic` extra.
"""
