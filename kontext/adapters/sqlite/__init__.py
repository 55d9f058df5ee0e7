"""The two SQLite files of a clone: durable state and a disposable cache."""
