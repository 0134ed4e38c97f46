"""Filling the index from our own log and from the client's transcripts."""
