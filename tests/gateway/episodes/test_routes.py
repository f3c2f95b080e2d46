import http.client

from starlette.responses import Response


def test_only_listed_routes_are_passed_on_and_without_the_token(rig):
    rig.restart(gateway_token="the-gateways-token", pass_routes="POST /search, get /edge/{uuid}")

    searched = rig.http.post("/search?limit=3", json={"query": "tea"})
    edge = rig.http.get("/edge/a%3Fb")
    others = [rig.http.post("/clear", json={}), rig.http.put("/search"), rig.http.get("/edge/a/b")]
    rig.post()

    assert (searched.json()["facts"], edge.status_code) == ([], 200)
    assert [response.status_code for response in others] == [404] * 3
    seen = [(r.scope["raw_path"], r.scope["query_string"]) for r in rig.service.requests]
    assert seen == [(b"/search", b"limit=3"), (b"/edge/a%3Fb", b""), (b"/episodes", b"")]
    assert not any("authorization" in request.headers for request in rig.service.requests)


def test_a_path_parameter_cannot_lead_to_another_route(rig):
    rig.restart(pass_routes="GET /edge/{uuid}/clear")
    connection = http.client.HTTPConnection(rig.url.removeprefix("http://"))

    connection.request("GET", "/edge/../clear")

    assert (connection.getresponse().status, rig.service.requests) == (404, [])
    connection.close()


def test_a_number_beyond_floats_in_graphitis_receipt_does_not_spoil_the_verdict(rig):
    async def store(body):
        rig.service.store(body)
        return Response('{"score": 1e999}')

    rig.service.script.append(store)

    assert rig.post().status_code == 201


def test_a_query_too_long_to_pass_on_is_refused(rig):
    response = rig.http.post("/search?" + "," * 30_000, json={})

    assert (response.status_code, rig.service.requests) == (414, [])
