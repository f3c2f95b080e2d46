from types import SimpleNamespace

from graphiti_core.llm_client import LLMConfig
from graphiti_core.llm_client.openai_generic_client import OpenAIGenericClient
from graphiti_core.prompts import prompt_library
from graphiti_core.prompts.extract_edges import EdgeTimestamps
from openai.types.chat import ChatCompletion

from gateway.calls.packs import pack_key
from gateway.graphiti_service.pack_tasks import DATE_CASES, batches
from tests.support.scripted_provider import completion


async def test_a_task_is_the_request_that_graphitis_own_client_sends():
    sent = []

    async def create(**request):
        sent.append(request)
        return ChatCompletion.model_validate(completion("{}"))

    sdk = SimpleNamespace(chat=SimpleNamespace(completions=SimpleNamespace(create=create)))
    client = OpenAIGenericClient(LLMConfig(model="any"), client=sdk, max_tokens=500)
    context = {"fact": DATE_CASES[0].fact, "reference_time": "2024-03-10T00:00:00+00:00"}
    prompt = prompt_library.extract_edges.extract_timestamps(context)
    await client.generate_response(prompt, EdgeTimestamps)

    _, dates = batches("any", 500, count=4, pack_size=2)
    assert sent == [dates[0].request]


def test_the_gateway_would_pack_each_batch_too():
    for batch in batches("any", 500, count=24, pack_size=6):
        [key] = {pack_key(task.request) for task in batch}
        assert key is not None
