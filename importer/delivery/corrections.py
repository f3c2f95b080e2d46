"""Keeps the graph's corrections equal to the configuration's. It costs no LLM call."""

import json

from pydantic import BaseModel

from importer.client.gateway import Gateway
from importer.config import Config, Corrections
from importer.errors import GatewayError


class _Request(Corrections):
    group_id: str


class _Reply(BaseModel):
    unmatched: Corrections


class Corrector:
    """Sends them in every run, and also if there are none.

    Neo4j may have lost them, a line may have been removed, and the gateway takes the notes' aliases
    from its documents at that moment.
    """

    def __init__(self, config: Config, gateway: Gateway) -> None:
        self.was_refused = False
        self.notices: list[str] = []
        self._request = _Request(group_id=config.group_id, **config.corrections.model_dump())
        self._gateway = gateway
        self._applied_after: int | None = None

    def apply_after(self, changed_documents: int) -> None:
        """Once for each count. Raises `GatewayError` unless the fault lies in the lines."""
        if self._applied_after == changed_documents:
            return
        try:
            reply = self._gateway.post(_Reply, "/corrections", self._request)
        except GatewayError as error:
            if error.failure.scope == "global":
                raise
            self.was_refused = True
            self.notices = [f"[corrections] are not applied: {error.failure.message}"]
        else:
            self.notices = [
                f"[corrections] {kind}: {json.dumps(line, ensure_ascii=False)} matches nothing"
                for kind, lines in reply.unmatched
                for line in lines
            ]
        self._applied_after = changed_documents
