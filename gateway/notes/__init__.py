"""The one owner of a note's history: what was read of it, and since when each sentence stands."""
