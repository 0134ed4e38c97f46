"""The options as a typed model."""
