"""Whether files and prompts are told the records that their own authors cited.

    python -m benchmarks.links CLONES [NAME ...]

CLONES holds a clone of each repository in `repositories.txt`, named as on GitHub. They are copied,
and not changed. A NAME, such as `pip`, picks that code's rows. Exits 1 if a target is missed.
"""
