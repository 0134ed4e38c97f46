"""Reading sessions and accounts back between renders, from their captures and their state."""
