"""Editing the client's settings so that every edit can be undone, and finding out why a line is blank."""
