"""Where documents come from: the vault, and YouTube by three routes."""
