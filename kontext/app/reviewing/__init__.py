"""The operations that keep knowledge true as the code changes."""
