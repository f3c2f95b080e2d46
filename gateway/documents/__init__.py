"""Stores notes with their passages, links and vectors. None of it makes an LLM call."""
