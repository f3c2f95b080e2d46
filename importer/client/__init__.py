"""The gateway, as seen over HTTP."""
