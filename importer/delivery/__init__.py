"""A run: what is sent, when, and what its outcome does to the queue."""
