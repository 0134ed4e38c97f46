"""The ledger on disk: the archive that keeps it, the index that answers from it, and every question about the past."""
