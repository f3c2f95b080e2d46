"""The importer: feeds an Obsidian vault and YouTube transcripts to the gateway."""
