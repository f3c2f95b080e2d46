"""A note that has landed is edited, and a process is killed before the graph has followed."""

import time
from collections.abc import Sequence
from threading import Event

from chaos.checker.evidence import Exchange
from chaos.faults.kills import at_a_reply
from chaos.faults.taking_back import a_landed_note
from chaos.rig import Rig


def after_the_withdrawal(rig: Rig, victims: Sequence[str]) -> None:
    """The old text has left the graph, which the importer never hears, and no new one is sent."""
    item = a_landed_note(rig)
    at_a_reply(
        rig,
        rig.from_importer,
        "an edit to be withdrawn",
        lambda exchange: exchange.withdraws_from(item.record),
        victims,
        passes=False,
        cause=lambda: rig.owner.edit(item),
    )


def before_the_old_episode_goes(rig: Rig) -> None:
    """The new version has landed beside the old one."""
    item, since, done = a_landed_note(rig), time.time(), Event()

    def on_request(request: Exchange) -> None:
        if done.is_set() or not request.is_forget or request.forgotten_paths:
            return
        if any(post.has_landed and item.record.is_in(post.body) for post in rig.posts_since(since)):
            rig.kill("importer")
            done.set()
            raise ConnectionError

    rig.from_importer.on_request = on_request
    rig.owner.edit(item)
    rig.wait_until("an old episode to be removed", done.is_set)
    rig.start("importer")
