"""Editing the settings of the client, so that every edit can be undone."""
