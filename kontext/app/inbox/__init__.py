"""The operations that take something learnt from a note to a staged entry.

`capture` files a candidate in the inbox of the checkout that owns its paths, and `inbox` edits,
moves or drops it. `promote` writes it as an entry and stages that, and `prepare_commit` reports
what the next commit should carry. Changes go through `locking`, which reads each candidate again
under the inbox's lock.

    kontext capture --kind decision --title "Carts live on the server" --path src/
    kontext promote --all
"""
