"""Judges a run from the outside. It imports nothing of the gateway or the importer."""

from chaos.checker import landing, limits, privacy
from chaos.checker.evidence import Evidence

CHECKS = {
    "lost": landing.lost,
    "twice": landing.twice,
    "false_done": landing.false_done,
    "chunks": landing.wrong_chunks,
    "window": limits.over_the_window,
    "pause": limits.sent_in_a_pause,
    "bought_again": limits.bought_again,
    "opt_out": privacy.sent_after_opt_out,
    "key": privacy.key_shown,
}


def violations(evidence: Evidence) -> dict[str, list[str]]:
    """What each check has found, for those that found something."""
    found = {name: list(check(evidence)) for name, check in CHECKS.items()}
    return {name: lines for name, lines in found.items() if lines}
