"""What people look at: tables, status bars, the dashboard and the report."""
