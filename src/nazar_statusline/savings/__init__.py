"""Replaying a user's own requests as if one thing had been different. Every figure here is an estimate.

`requests` is what a replay works on, built `from_index` or `from_transcript`. `options` tries each change by `replay`,
given the user's `setup`, and `answer` puts that together with what is `applied`.
"""
