"""Serves an app on loopback from a thread of the test process."""

import socket
import threading
import time

import uvicorn


def wait_until(condition, seconds=30):
    """Returns the condition's first true value. The limit only ends a test that has failed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return value


class Served:
    def __init__(self, make_app, port=0):
        """`make_app` runs in the server's thread, where its SQLite connection has to be made."""
        listener = socket.create_server(("127.0.0.1", port), backlog=1024)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        config = uvicorn.Config(
            make_app, factory=True, log_config=None, timeout_graceful_shutdown=0, ws="none"
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()
        wait_until(lambda: self._server.started or not self._thread.is_alive())
        assert self._server.started


def stop(*servers):
    for served in servers:
        served._server.should_exit = True
    for served in servers:
        served._thread.join()
