"""Asks the judge with control questions, by which the gateway tells whether it can judge at all."""

from gateway.failure import Cause, Failure
from gateway.graphiti_service.extraction.model import Answer, Model
from gateway.graphiti_service.extraction.prompts import VERDICTS, Json
from gateway.knowledge.usefulness import controls_for


async def ask_with_controls(model: Model, questions: list[Json]) -> Answer:
    """The questions are numbered from 1."""
    controls = controls_for(questions)
    try:
        return await model.ask(VERDICTS, {"questions": questions + controls})
    except Failure as failure:
        # A note's text may have misled it. If it fails without any, the gateway sets it aside.
        if failure.cause is Cause.USELESS:
            await model.ask(VERDICTS, {"questions": controls})
        raise
