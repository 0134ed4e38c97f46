"""What a launcher calls: the status line, the guard's hook and the plugin's call."""
