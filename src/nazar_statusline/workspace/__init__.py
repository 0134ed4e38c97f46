"""Git, and the commands that the user puts on the line."""
