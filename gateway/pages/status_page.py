"""One page that answers: is it working, what blocks it, when is it done, where did the quota go."""

from datetime import UTC, datetime

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gateway.calls.counters import CallCounters
from gateway.common.counters import totals
from gateway.episodes.counters import EpisodeCounters
from gateway.monitoring.metrics import Snapshot
from gateway.pages.search_box import SCRIPT_SOURCE

HEADERS = {
    "content-security-policy": (
        f"default-src 'none'; style-src 'unsafe-inline'; script-src {SCRIPT_SOURCE}; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "cache-control": "no-store",  # a search shows the user's notes
}


def _span(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"


_templates = Environment(
    loader=PackageLoader("gateway.pages", "."), autoescape=True, undefined=StrictUndefined
)
_templates.filters["span"] = _span
_templates.filters["utc"] = lambda at: f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M} UTC"


def render(
    snapshot: Snapshot,
    counters: CallCounters,
    episodes: EpisodeCounters,
    provider_hosts: str,
    search_box: Markup,
) -> str:
    return _templates.get_template("status_page.html").render(
        vars(snapshot),
        provider_hosts=provider_hosts,
        search_box=search_box,
        window_calls=snapshot.window_calls,
        calls=totals(counters.provider_calls, "outcome", route="chat"),
        tokens=totals(counters.tokens, "kind"),
        verdicts=totals(episodes.verdicts, "verdict"),
        answered={
            provider.name: totals(
                counters.sends_by_provider, "outcome", provider=provider.name, route="chat"
            )
            for provider in snapshot.health.providers
        },
        mended=sum(totals(counters.mended_answers).values()),
        replayed=sum(totals(counters.replayed_calls).values()),
        packed=sum(totals(counters.packed_calls).values()),
    )
