"""Pure functions from the text of a note to what is stored and sent."""
