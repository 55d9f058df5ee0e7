"""What gives a secret away: its format, its name, or its place in a URL or a command.

Every pattern is bounded or possessive, so that a scan takes time in proportion to the text.
Compiling them takes longer than scanning a snippet, so a pattern is compiled only for a text that
holds something without which it cannot match.
"""
