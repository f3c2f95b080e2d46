"""Lean extraction: from the text of many episodes to their statements, in few requests."""
