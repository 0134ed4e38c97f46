"""What we know of Claude Code: its settings, shells, transcripts and session registry."""
