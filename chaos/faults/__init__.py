"""The faults. Each returns only when it has been seen to strike, and its cause is gone again."""

from collections.abc import Callable, Sequence
from functools import partial

from chaos.faults import corrections, edits, kills, providers, questions, storage, taking_back
from chaos.modes import mode_of
from chaos.rig import Rig
from simulator.behaviour import Fault

_OURS = ("importer", "gateway", "graphiti")
_ALL = (*_OURS, "neo4j")
_KILL_NEO4J = ("kill:neo4j", "commit:neo4j", "kill:all")


def _for_each(
    moment: str, fault: Callable[..., None], victims: Sequence[str]
) -> dict[str, Callable[[Rig], None]]:
    return {f"{moment}:{name}": partial(fault, victims=[name]) for name in victims}


_LEAN_ONLY = {
    **_for_each("between_packs", kills.between_packs, _OURS),
    **_for_each("before_judge", kills.before_the_judge, _OURS),
    **_for_each("answer", kills.as_an_answer_arrives, ("gateway", "graphiti")),
    "correction:gateway": corrections.join,
}
_FOLLOW_ONLY = {
    **_for_each("edit", edits.after_the_withdrawal, _OURS),
    "edit:midway": edits.midway,
    "edit:landed": edits.before_the_old_episode_goes,
}
_POOL_ONLY = {"failover": providers.failover}
FAULTS: dict[str, Callable[[Rig], None]] = {
    **{f"provider:{fault}": partial(providers.scripted, fault=fault) for fault in Fault},
    "long_402": providers.long_402,
    "bad_key": providers.bad_key,
    **_for_each("kill", kills.at_random, _ALL),
    "kill:all": partial(kills.at_random, victims=_ALL),
    **_for_each("commit", kills.after_the_commit, _ALL),
    "commit:network": partial(kills.after_the_commit, victims=[]),
    "kill_in_a_pause": kills.in_a_pause,
    "kill_in_a_full_window": kills.in_a_full_window,
    "false_receipt": storage.false_receipt,
    "disk_full": storage.disk_full,
    "state_locked": storage.state_locked,
    "emptied_graph": storage.emptied_graph,
    "forget": taking_back.forget,
    "forget:importer": taking_back.kill_the_command,
    "forget:gateway": taking_back.kill_the_gateway,
    "forget:graphiti": taking_back.kill_the_service,
    "forget:questions": questions.while_forgetting,
    "forget:embedding": taking_back.forget_while_embedding,
    "local:gateway": edits.while_turning_local,
    **_LEAN_ONLY,
    **_FOLLOW_ONLY,
    **_POOL_ONLY,
}


def faults_of(seed: int, chosen: Sequence[str] | None = None) -> list[str]:
    """Those that fit the seed's mode. Unless chosen, seeds take turns with restarts of Neo4j."""
    mode = mode_of(seed)
    usual = [name for name in FAULTS if name not in _KILL_NEO4J] + [_KILL_NEO4J[seed % 3]]
    unfit = [*(() if mode.is_lean else _LEAN_ONLY), *(() if mode.pool else _POOL_ONLY)]
    unfit += () if mode.on_change == "follow" else _FOLLOW_ONLY
    return [name for name in chosen or usual if name not in unfit]
