"""Passages, links and search. None of it makes an LLM call."""
