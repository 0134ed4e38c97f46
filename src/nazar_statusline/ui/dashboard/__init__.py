"""`watch`: every session at once, live."""
