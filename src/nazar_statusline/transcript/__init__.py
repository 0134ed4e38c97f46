"""Reading the client's transcripts, which are only ever read.

`paths` finds the files, a `cursor` gives their new lines, `records` types those, and the `reader` folds them into rows
of the ledger. `tail` and `todos` answer a render's few questions, with the standard library alone.
"""
