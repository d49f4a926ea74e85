import json

from serving import order, serving

PEOPLE = order("", "")


def test_only_the_servers_own_origin_may_start_a_match(server):
    own = server.url.rstrip("/")
    for origin in ("http://example.test", "null", "http://127.0.0.1:1", f"{own}.example.test"):
        assert server.post("/play", PEOPLE, Origin=origin)[0] == 403
    assert server.post("/play", PEOPLE, Origin=own)[0] == 200


def test_a_plain_form_cannot_post(server):
    assert (
        server.request("POST", "/play", json.dumps(PEOPLE), {"Content-Type": "text/plain"})[0]
        == 415
    )


def test_another_host_name_gets_nothing_unless_it_is_allowed(arena):
    with serving(arena, server_names=["Class.test"]) as server:
        hosts = {"example.test": 403, "localhost.example.test": 403, "[": 403, "": 403}
        hosts |= {"localhost:80": 200, "[::1]:80": 200, "class.test:8000": 200}
        assert {host: server.get("/", Host=host)[0] for host in hosts} == hosts
        rebound = {"Host": "example.test", "Origin": "http://example.test"}
        assert server.post("/play", PEOPLE, **rebound)[0] == 403


def test_a_huge_request_is_refused_unread(server):
    headers = {"Content-Type": "application/json", "Content-Length": str(10**9)}
    assert server.request("POST", "/play", headers=headers)[0] == 413
