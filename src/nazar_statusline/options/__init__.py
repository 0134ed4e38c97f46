"""`statusline.toml` and the variables that outrank it."""
