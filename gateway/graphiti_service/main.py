"""`graphiti-gateway graphiti`."""

import logging
import os

from gateway.common.logs import start_logging
from gateway.graphiti_service.settings import ServiceSettings, is_provider_key
from gateway.settings import load
from gateway.web.server import run_server

# Their messages quote prompts, answers and queries, and so the notes.
_TALKATIVE_LIBRARIES = ("graphiti_core", "neo4j", "openai")


def run() -> None:
    settings = load(ServiceSettings)
    settings = settings.with_token(settings.gateway_address)  # it may start before the gateway
    for name in list(os.environ):
        # The OpenAI SDK would turn its own variables into headers.
        if is_provider_key(name) or name.startswith("OPENAI_"):
            del os.environ[name]
    start_logging(settings.secrets())
    for library in _TALKATIVE_LIBRARIES:
        logging.getLogger(library).setLevel(logging.CRITICAL)

    # These take seconds to import, which a mistake in the settings should not have to wait for.
    from gateway.graphiti_service.app import create_app
    from gateway.graphiti_service.service import Service

    service = Service(settings)
    app = create_app(service, settings.token)
    run_server(app, settings.graphiti_host, settings.graphiti_port, drain=service.stop)
