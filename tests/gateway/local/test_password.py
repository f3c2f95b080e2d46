from gateway.graph import login
from gateway.local import programs
from gateway.local.neo4j_server import QUICK_START
from gateway.local.password import align_password
from gateway.local.ports import free_ports
from gateway.local.processes import ProcessGroup


def test_a_folder_with_another_password_gets_the_present_one(tmp_path):
    [port] = free_ports(1)
    uri = f"bolt://127.0.0.1:{port}"
    old, new = (
        programs.neo4j(tmp_path, port, {"NEO4J_PASSWORD": password, **QUICK_START})
        for password in ("the old one", "the new one")
    )
    with ProcessGroup(tmp_path) as processes:
        processes.start(old)
        processes.wait_until_listening()

        align_password(processes, new, uri)

        assert not login.is_refused(uri, "the new one")
        assert login.is_refused(uri, "the old one")
        processes.kill("neo4j")
