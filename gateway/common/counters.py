"""Prometheus counters under the gateway's prefix."""

from prometheus_client import CollectorRegistry, Counter, Histogram

PREFIX = "graphiti_gateway"


class Counters:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()

    def _counter(self, name: str, about: str, *labels: str) -> Counter:
        return Counter(name, about, labels, namespace=PREFIX, registry=self.registry)

    def _histogram(self, name: str, about: str, *short: float) -> Histogram:
        buckets = (*short, 30, 60, 120, 300, 600, 1800, 3600)
        return Histogram(name, about, namespace=PREFIX, registry=self.registry, buckets=buckets)


def totals(counter: Counter, by: str | None = None, **having: str) -> dict[str, int]:
    """A counter's values that are not zero, by one of its labels."""
    return {
        sample.labels[by] if by else "": int(sample.value)
        for family in counter.collect()
        for sample in family.samples
        if sample.name.endswith("_total")
        and sample.value
        and having.items() <= sample.labels.items()
    }
