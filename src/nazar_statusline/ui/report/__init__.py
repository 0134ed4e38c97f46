"""`report`: one HTML file."""
