"""Evidence within a budget, a cited answer, and what in the notes needs a second look."""
