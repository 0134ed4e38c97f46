"""The one reader of the client's transcripts, which are only ever read.

`paths` finds the files, a `cursor` gives their new lines, a `decoder` turns those into `events`, and the `folds` turn
events into figures.
"""
