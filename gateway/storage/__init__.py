"""The state file and its migrations."""
