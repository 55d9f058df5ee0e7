"""One outside thing each, and no rules."""
