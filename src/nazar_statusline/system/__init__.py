"""Files, JSON, time and processes, cheap enough for a render."""
