"""The search page's answers. They are shown after a redirect, so that a reload spends nothing."""

import secrets
from collections.abc import Callable
from typing import Any

from gateway.answers.asker import Asker, Question
from gateway.documents.library import Library
from gateway.pages.addresses import address
from gateway.pages.site import Form, question

MOST_KEPT = 20


class Answering:
    """It keeps them in memory alone, and shows none after a note has taken text back."""

    def __init__(self, asker: Asker, library: Library) -> None:
        self._asker = asker
        self._library = library
        self._kept: dict[str, tuple[dict[str, Any], Callable[[], bool]]] = {}

    async def ask(self, form: Form) -> str:
        """Returns the address at which the answer is shown."""
        is_withdrawn, key = self._library.watch_for_take_backs(), secrets.token_urlsafe(8)
        self._kept[key] = await self._asker.ask(question(Question, form)), is_withdrawn
        self._kept = dict(list(self._kept.items())[-MOST_KEPT:])
        return address("search", form, answer=key)

    def shown(self, form: Form) -> dict[str, Any] | None:
        kept = self._kept.get(form.get("answer", ""))
        return kept[0] if kept and not kept[1]() else None
