"""From figures to the text of the line: segments, presets, themes and fitting to a width."""
