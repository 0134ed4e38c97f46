"""What segments need beyond the payload: git, commands, transcripts and the cost of today."""
