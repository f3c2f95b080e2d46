"""One provider, with its limits and its replies, and the pool of several."""
