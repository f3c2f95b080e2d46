"""Several calls in one send."""
