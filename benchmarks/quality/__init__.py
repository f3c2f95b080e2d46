"""How true the graph of a small corpus is, and how well it answers. See docs/quality.md."""
