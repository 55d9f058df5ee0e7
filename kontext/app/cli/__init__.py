"""The command line. Only here, and in the library's entry, is the process's own state read."""
