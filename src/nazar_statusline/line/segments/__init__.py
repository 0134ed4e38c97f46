"""A segment is a small function that yields its cells, and none when its data is absent."""
