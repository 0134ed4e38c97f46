"""What is in one session's context, from its transcript."""
