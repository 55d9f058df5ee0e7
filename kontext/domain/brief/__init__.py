"""What a brief says, and how it is fitted to a budget."""
