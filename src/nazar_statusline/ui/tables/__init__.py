"""Figures as tables, for a terminal or a spreadsheet."""
