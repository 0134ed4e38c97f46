"""The log of turns, the index, and every question about the past."""
