"""Finding credentials in text, and taking them out.

A secret shows by its format (`formats`), by the name that it is given (`named`), or by its place in
a URL or a command (`places`). `values` tells it from a placeholder, and `redaction` replaces it, as
in `DB_PASSWORD=[redacted: password]`. Every pattern is bounded or possessive, so that a scan takes
time in proportion to the text.
"""
