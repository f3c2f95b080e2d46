"""The provider door: every LLM call waits its turn here, and every reply gets a class."""
