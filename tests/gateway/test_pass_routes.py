def test_a_passed_route_hides_only_routes_that_the_first_release_did_not_have(rig):
    rig.restart(pass_routes="GET /search, POST /episodes/batch, GET /episodes/count")

    rig.http.get("/search", params={"q": "pump"})
    rig.http.post("/episodes/batch", json={"episodes": []})
    rig.http.get("/episodes/count")

    assert [request.url.path for request in rig.service.requests] == ["/search", "/episodes/batch"]
