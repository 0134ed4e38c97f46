"""How large the window is, and how the context moves in it."""
