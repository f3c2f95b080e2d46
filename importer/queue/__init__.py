"""The durable queue: its records, its rules and its SQLite file."""
