"""A simulated LLM provider for the demo, the tests and the benchmarks. There is no model in it."""
