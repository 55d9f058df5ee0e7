"""The operations that file, tend and promote candidates."""
