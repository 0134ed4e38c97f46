"""The one table of responses, and the rule that gives each its cost."""
