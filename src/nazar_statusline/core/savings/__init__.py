"""Replaying a user's own requests as if one thing had been different. Every figure here is an estimate."""
