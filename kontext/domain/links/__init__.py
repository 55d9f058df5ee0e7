"""Which entries concern a file, worked out from what the repository already holds.

Each signal (see `signals`) scores entries from a snapshot of facts about one file or folder.
`ranking` weighs those scores against each other, and keeps the links that are worth saying.
`proposals` goes the other way, from an entry to its files. An entry is known here by its file.
`renumbering` tells what a number meant, where history shows that it has changed hands.

    file = FileFacts("pay/sum.py", "# Whole cents, see ADR-2.")
    entries = LinkableEntries(catalog, get_citation_table(catalog))
    rank_links(score_file(file, entries), catalog)  # docs/adr/0002-cents.md, "cited at line 1"
"""
