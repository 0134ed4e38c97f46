"""One render or hook call: read stdin, record, draw, hand over."""
