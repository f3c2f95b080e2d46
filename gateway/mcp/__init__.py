"""The tools that an agent calls: a thin face of `search`."""
