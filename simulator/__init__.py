"""The simulated LLM provider of the tests, the chaos runs and the benchmarks. It holds no model.

To the demo's simulated model it adds limits, faults, dialects, a log and Graphiti's own prompts.
It is not part of the wheel.
"""
