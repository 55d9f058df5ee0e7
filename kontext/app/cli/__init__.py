"""The command line.

`main` imports only the command that was named. `commands` builds it from the operation's request,
so that the field `review_by` becomes `--review-by`, and prints the answer as text or JSON. Commands
that serve or converse are in `standalone`, `tasks` and `demo`.
"""
