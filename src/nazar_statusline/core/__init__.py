"""Pure rules: no I/O and no clock. The line, the API, the hook and the views all get their numbers here."""
