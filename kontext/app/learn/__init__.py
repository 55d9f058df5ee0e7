"""The `learn` operation: leads for entries that nobody has written yet.

For `kontext learn`, `leads` reads history and rules files, and `sessions` reads agents'
conversations. `domain.learning` finds and ranks the leads in them. `closing` remembers those that
were dismissed or captured, so that they are not offered again.
"""
