"""Finding out what is installed, and why a line is blank."""
