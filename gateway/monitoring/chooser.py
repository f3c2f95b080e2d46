"""Chooses a free model for calls that name none, by trying one after another on the sample."""

import json

from gateway.calls.call import Call
from gateway.calls.door import ProviderDoor
from gateway.common.json_values import Json
from gateway.failure import Failure, Kind
from gateway.graphiti_service.extraction import sample
from gateway.graphiti_service.extraction.prompts import NOTE_GRAPHS, VERDICTS, Prompt
from gateway.providers.catalogue import is_the_models_fault
from gateway.providers.classify.output import answer_in
from gateway.providers.classify.replies import Reply
from gateway.providers.provider import Provider
from gateway.providers.request import ProviderRequest
from gateway.providers.upstream import CHAT
from gateway.settings import ANY_FREE_MODEL, ModelSettings


class Chooser:
    def __init__(self, provider: Provider, door: ProviderDoor, settings: ModelSettings) -> None:
        self._provider = provider
        self._catalogue = provider.catalogue
        self._door = door
        self._settings = settings

    async def keep_choosing(self) -> None:
        """Chooses whenever a call waits for it, and at once if MODEL_NAME asks for a free model."""
        config, catalogue = self._provider.config, self._catalogue
        if config.key and (config.model or self._settings.model_name) == ANY_FREE_MODEL:
            self._provider.profiles.note_episode_model(ANY_FREE_MODEL)
            catalogue.is_wanted.set()
        while await catalogue.is_wanted.wait():
            try:
                await self._provider.probe.list_models()
                while not catalogue.chosen:
                    await self._try(catalogue.next_candidate())
            except Failure as failure:
                catalogue.give_up(failure)
            catalogue.is_wanted.clear()
            self._door.queue.advance()

    async def _try(self, model: str) -> None:
        """Keeps the model or passes it over. A failure that any model would meet is raised."""
        try:
            if not self._catalogue.has_passed(model):
                score = sample.score(await self._ask(model, NOTE_GRAPHS, sample.NOTES))
                if not score or not score.is_good:
                    raise Failure(Kind.BAD_OUTPUT, "The model fails the sample.")
                await self._ask(model, VERDICTS, sample.QUESTIONS)  # the door checks the verdicts
        except Failure as failure:
            is_blocked = self._provider.breaker or self._provider.gate.pause
            if is_blocked or not is_the_models_fault(failure):
                raise
            self._catalogue.pass_over(model, failure)
        else:
            self._catalogue.keep(model)

    async def _ask(self, model: str, prompt: Prompt, given: Json) -> object:
        settings = self._settings
        fields = prompt.request(
            given, model, settings.max_output_tokens, settings.structured_output
        )
        call = Call(
            ProviderRequest(CHAT).with_fields(fields),
            episode_calls=None,
            only_provider=self._provider.name,
            is_trial=True,
            is_withdrawn=lambda: self._catalogue.trials_left <= 0,
        )
        if isinstance(reply := (await self._door.complete(call)).answer, Failure):
            raise reply
        answer = answer_in(json.loads(reply.body)) if isinstance(reply, Reply) else None
        return answer and json.loads(answer.text)
