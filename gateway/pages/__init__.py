"""The pages that a person reads: a thin face of `search`, and the status."""
