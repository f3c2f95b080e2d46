"""The gateway: a provider door that limits LLM calls, and an episode door that proves them."""
