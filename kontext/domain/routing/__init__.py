"""Which checkout owns a path, and what may be done there."""
