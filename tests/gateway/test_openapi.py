import pytest
import schemathesis
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance
from starlette.responses import JSONResponse

from gateway.app import create_app
from scripts.openapi import FILE, regenerated
from tests.support.scripted_provider import completion
from tests.support.virtual_time import in_virtual_time, open_door

DOCUMENT = yaml.safe_load(FILE.read_text())


@in_virtual_time
async def test_the_file_lists_exactly_the_gateways_routes(tmp_path):
    async with open_door(tmp_path, pass_routes=",") as door:
        routes = [r for r in create_app(door.gateway).routes if not r.path.startswith("/pages/")]

    served = {(method, route.path) for route in routes for method in route.methods - {"HEAD"}}
    listed = {(method.upper(), path) for path, item in DOCUMENT["paths"].items() for method in item}
    assert listed == served


def test_the_generated_schemas_are_those_of_todays_models():
    text = FILE.read_text()

    assert text == regenerated(text), "Run `python -m scripts.openapi`."


def test_generating_restores_a_shape_and_keeps_a_description():
    text = FILE.read_text()
    field = "vault_id: {maxLength: 200, type: string}"
    edited = text.replace(field, "vault_id: {description: Written by hand, type: integer}")

    assert "vault_id: {description: Written by hand, maxLength: 200, type: string}" in (
        regenerated(edited)
    )


@pytest.mark.hypothesis
def test_no_request_causes_a_500_or_a_reply_that_the_file_does_not_describe(rig):
    rig.service.calls_per_episode = 0
    rig.provider.otherwise = lambda _: JSONResponse({**completion("{}"), "data": []})
    operations = [found.ok() for found in schemathesis.openapi.from_path(FILE).get_all_operations()]
    cases = [
        operation.as_strategy(generation_mode=mode)
        for operation in operations
        for mode in schemathesis.GenerationMode
    ]

    @settings(max_examples=settings().max_examples * 3)
    @given(st.one_of(cases))
    def send(case):
        response = case.call(base_url=rig.url, headers={"content-type": "application/json"})
        rig.http.post("/admin/maintenance", json={"on": False})

        assert response.status_code != 500
        case.validate_response(response, [content_type_conformance, response_schema_conformance])

    send()
