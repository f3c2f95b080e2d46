"""How well search finds a note, and how fast."""
