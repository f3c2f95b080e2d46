"""Judges a run from the outside. It imports nothing of the gateway or the importer."""

from chaos.checker import following, forgetting, landing, limits, losses, privacy, purchases
from chaos.checker.evidence import Evidence

CHECKS = {
    "lost": landing.lost,
    "twice": landing.twice,
    "false_done": landing.false_done,
    "false_blame": landing.false_blame,
    "chunks": landing.wrong_chunks,
    "window": limits.over_the_window,
    "pause": limits.sent_in_a_pause,
    "bought_again": purchases.bought_again,
    "extracted_again": purchases.extracted_again,
    "opt_out": privacy.sent_after_opt_out,
    "old_text": privacy.sent_after_an_edit,
    "key": privacy.key_shown,
    "foreign_key": privacy.foreign_key_sent,
    "remains": forgetting.remains,
    "sent_after_forget": forgetting.sent_after_forget,
    "local": forgetting.sent_though_local,
    "half_forgotten": forgetting.half_forgotten,
    "forgotten_late": forgetting.forgotten_late,
    "facts": following.wrong_facts,
    "stories": following.wrong_stories,
    "removed_remains": following.removed_text_remains,
    "removed_asked": following.removed_text_asked_about,
    "unnoticed": losses.unnoticed,
    "reimported": losses.reimported,
    "verify": losses.differences_at_the_end,
}


def violations(evidence: Evidence) -> dict[str, list[str]]:
    """What each check has found, for those that found something."""
    found = {name: list(dict.fromkeys(check(evidence))) for name, check in CHECKS.items()}
    return {name: lines for name, lines in found.items() if lines}
