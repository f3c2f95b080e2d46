"""Finds passages and facts. None of it makes an LLM call."""
