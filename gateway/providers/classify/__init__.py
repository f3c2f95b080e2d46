"""Pure functions from a provider's reply to an outcome."""
