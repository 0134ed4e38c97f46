"""What the ledger holds, and the rule that gives each response its cost. No I/O."""
