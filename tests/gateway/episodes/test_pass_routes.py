import pytest

from gateway.app import create_app
from gateway.settings import SetupError
from tests.support.virtual_time import in_virtual_time, open_door


@pytest.mark.parametrize("entry", ["GET /search", "POST /notes/forget", "DELETE /episodes/{id}"])
@in_virtual_time
async def test_an_entry_that_an_own_route_would_hide_is_named_at_the_start(tmp_path, entry):
    with pytest.raises(SetupError, match=f"PASS_ROUTES names {entry},"):
        async with open_door(tmp_path, pass_routes=f"POST /search, {entry}") as door:
            create_app(door.gateway)


def test_a_wider_pattern_gets_what_the_gateway_does_not_answer(rig):
    rig.restart(pass_routes="GET /episodes/{group}")

    rig.http.get("/episodes/count")
    rig.http.get("/episodes/notes")

    assert [request.url.path for request in rig.service.requests] == ["/episodes/notes"]
