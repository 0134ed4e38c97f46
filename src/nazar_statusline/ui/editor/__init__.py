"""`customize`: the editor of the line's layout."""
