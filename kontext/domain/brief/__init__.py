"""What a brief says, and how it is fitted to a budget.

`focus` sorts the arguments into paths and topics, and orders the checkouts that may speak. `plan`
gives each of them its entries, none twice. `text` writes them within the budget, where a governing
entry shrinks step by step but is always listed or counted:

    - kx:utc Times are stored in UTC - Two services disagreed about when a sale ended.
    - kx:utc Times are stored in UTC
    - kx:utc
"""
