"""A note that has landed is changed, and a process is killed before the graph has followed."""

from collections.abc import Callable, Sequence
from threading import Event, Timer

from chaos.checker.evidence import Exchange
from chaos.checker.markers import markers_in
from chaos.faults.kills import Moment, at_a_reply
from chaos.faults.taking_back import a_landed_note
from chaos.library import Item, Kind
from chaos.rig import Rig

_LONGEST_UPDATE_SECONDS = 0.2
_EDITS_CUT_SHORT = 3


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
    item = a_landed_note(rig)

    def has_landed(batch: Exchange) -> bool:
        added = item.record.markers.difference(item.record.versions[0])
        return any(p.status == 201 and added.intersection(markers_in(p.body)) for p in batch.posts)

    at_a_reply(
        rig,
        rig.to_graphiti,
        "an edit to land",
        has_landed,
        ["gateway"],
        passes=False,
        cause=lambda: rig.owner.edit(item),
    )


def midway(rig: Rig) -> None:
    """The gateway dies while it follows an edit in its state, in the graph and in the cache."""
    for _ in range(_EDITS_CUT_SHORT):
        item = a_landed_note(rig)
        _cut_short(
            rig,
            lambda item=item: rig.owner.continue_a_story() or rig.owner.edit(item),
            rig.owner.has_edited,
        )


def while_turning_local(rig: Rig) -> None:
    """The gateway dies while it erases what was read of the note."""
    while not (item := rig.owner.longest_unchanged(_is_a_landed_file)):
        rig.wait_for_landings(1)
    _cut_short(
        rig,
        lambda: rig.owner.make_local(item),
        lambda request: request.is_local and item.record.is_in(request.body),
    )


def _is_a_landed_file(item: Item) -> bool:
    return item.has_landed and item.kind is Kind.NOTE


def _cut_short(rig: Rig, change: Callable[[], object], tells_of_it: Moment) -> None:
    told = Event()
    timer = Timer(rig.random.uniform(0, _LONGEST_UPDATE_SECONDS), rig.kill, ["gateway"])

    def on_request(request: Exchange) -> None:
        if not told.is_set() and tells_of_it(request):
            timer.start()
            told.set()

    rig.wait_for_health(neo4j=True)
    rig.from_importer.on_request = on_request
    change()
    rig.wait_until("the gateway to hear of a change", told.is_set)
    timer.join()
    rig.start("gateway")
