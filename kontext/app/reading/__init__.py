"""From a reference or a path to the thing that it names, and the `read` and `route` operations.

For `kontext read kx:pricing/ties-to-even`, `references` routes `pricing` to a checkout or a pin and
finds the entry there, and `read` shows it without secrets. `candidates` does the same for `inbox:`
references, and reads whole inboxes.
"""
