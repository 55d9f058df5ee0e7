"""What agents learn, from capture to a reviewed entry."""
