from gateway.settings import ClientSettings
from gateway.web.client import connect
from importer.client.gateway import Gateway
from importer.client.search import search
from tests.support.documents import put


def test_a_passed_route_hides_only_routes_that_the_first_release_did_not_have(rig):
    rig.restart(pass_routes="GET /search, POST /episodes/batch, GET /episodes/count")

    rig.http.get("/search", params={"q": "pump"})
    rig.http.post("/episodes/batch", json={"episodes": []})
    rig.http.get("/episodes/count")

    assert [request.url.path for request in rig.service.requests] == ["/search", "/episodes/batch"]


def test_our_own_clients_reach_a_route_that_a_passed_one_hides(rig):
    rig.restart(pass_routes="GET /search")
    put(rig, "Pump.md", "The pump hums.")

    with Gateway(rig.url) as importer:
        [passage] = search(importer, {"q": "pump"}).passages
    with connect(ClientSettings(_env_file=None, gateway_url=rig.url)) as mcp:
        [same] = mcp.get("/search", params={"q": "pump"}).json()["passages"]

    assert passage.relative_path == same["relative_path"] == "Pump.md"
