"""Two ways from an episode's text to Graphiti's graph: `lean` and `stock`, behind `pipeline`."""
