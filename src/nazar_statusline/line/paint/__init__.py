"""From cells to text: colours, widths and escape sequences."""
