"""Runs JupyterHub on loopback with the shipped configuration, and notebooks through its proxy."""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import websocket

from client import BINARY, ROOT, TIMEOUT, Cell, Message, is_status, parent_id, register, wait_until

CONFIGURATION = ROOT / "classroom" / "jupyterhub_config.py"
LESSON = "clbook-lessons/00-first-kernel.ipynb"

# Learners get a home folder each but no system account, and a token in place of a password.
OVERRIDES = """
load_subconfig({configuration!r})
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.JupyterHub.authenticator_class = "null"
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {homes!r}
c.Spawner.args += ["--allow-root"]
c.Spawner.environment.update({environment!r})
c.JupyterHub.services = [{{"name": "tests", "api_token": {token!r}}}]
c.JupyterHub.load_roles = [
    {{"name": "tests", "services": ["tests"], "scopes": ["admin:users", "servers", "tokens"]}}
]
"""


def call(method: str, url: str, token: str, body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Authorization": f"token {token}"}, method=method)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(request, timeout=TIMEOUT) as response:
        return json.loads(response.read() or "null")


class Learner:
    """A user with a server and a kernel, connected as a browser is."""

    def __init__(self, name: str, url: str, token: str, home: Path, kernel: str = "clbook") -> None:
        self.name, self.url, self.token, self.home = name, url, token, home
        started = self.api("POST", "kernels", {"name": kernel, "path": Path(LESSON).parent.name})
        self.kernel = f"kernels/{started['id']}"
        self.socket = self._connect()

    def _connect(self) -> websocket.WebSocket:
        return websocket.create_connection(
            f"ws{self.url.removeprefix('http')}api/{self.kernel}/channels",
            header=[f"Authorization: token {self.token}"],
            timeout=TIMEOUT,
            http_no_proxy=["*"],
        )

    def reconnect(self) -> None:
        """As a browser does after a restart."""
        self.close()
        self.socket = self._connect()

    def close(self) -> None:
        self.socket.close()

    def api(self, method: str, path: str, body: object = None) -> Any:
        return call(method, f"{self.url}api/{path}", self.token, body)

    def run(self, code: str) -> Cell:
        """Execute a cell. Output that belongs to any other request is an error."""
        msg_id = uuid.uuid4().hex
        header = {"msg_id": msg_id, "msg_type": "execute_request", "version": "5.4"}
        request = {
            "channel": "shell",
            "header": header | {"session": self.name, "username": self.name},
            "parent_header": {},
            "metadata": {},
            "content": {"code": code, "silent": False, "stop_on_error": False},
        }
        self.socket.send(json.dumps(request))
        reply: Message | None = None
        published: list[Message] = []
        while reply is None or not (published and is_status(published[-1], "idle")):
            message = json.loads(self.socket.recv())
            if parent_id(message) != msg_id:
                assert message["msg_type"] == "status", f"{self.name} got a stray {message}"
            elif message["channel"] == "shell":
                reply = message
            else:
                published.append(message)
        return Cell(reply, published)

    def take_lesson(self, *, rust: bool) -> list[Cell]:
        """Run the learner's copy of the lesson. Each cell must fail and print as shipped."""
        ran = []
        shipped = json.loads((ROOT / "notebooks" / Path(LESSON).name).read_text())["cells"]
        stored = {cell["id"]: cell.get("outputs") for cell in shipped}
        for cell in self.api("GET", f"contents/{LESSON}")["content"]["cells"]:
            if cell["cell_type"] != "code" or not (rust or cell["source"].startswith("%")):
                continue
            got, outputs = self.run(cell["source"]), stored[cell["id"]]
            error = next((output["ename"] for output in outputs if "ename" in output), None)
            printed = "".join(line for output in outputs for line in output.get("text", []))
            assert got.ename == error, (self.name, cell["source"], got)
            assert sorted(got.stdout.splitlines()) == sorted(printed.splitlines()), (self.name, got)
            ran.append(got)
        assert any(cell.stdout for cell in ran), f"{LESSON} printed nothing"
        return ran

    def sign(self, lines: int = 256) -> None:
        """Print lines that no other learner prints, and require just those back."""
        cell = self.run(
            f'%%opencl\nkernel void signed_by() {{ printf("{self.name} %d\\n", '
            f"(int)get_global_id(0)); }}\n%launch signed_by() global={lines}"
        )
        expected = [f"{self.name} {i}" for i in range(lines)]
        assert sorted(cell.stdout.splitlines()) == sorted(expected), (self.name, cell)


@dataclass
class Hub:
    url: str
    token: str
    homes: Path
    process: psutil.Process
    cleanup: ExitStack

    def api(self, method: str, path: str, body: object = None) -> Any:
        assert self.process.status() != psutil.STATUS_ZOMBIE, "JupyterHub ended"
        return call(method, f"{self.url}hub/api/{path}", self.token, body)

    def is_up(self) -> bool:
        with suppress(urllib.error.URLError, ConnectionError):
            return self.api("GET", "users") is not None
        return False

    def admit(self, name: str) -> Learner:
        """Add a user, and start their server and a kernel."""
        self.api("POST", f"users/{name}")
        self.api("POST", f"users/{name}/server")
        wait_until(lambda: not self.api("GET", f"users/{name}")["pending"], f"{name}'s server")
        assert self.api("GET", f"users/{name}")["server"], f"{name}'s server did not start"
        token = self.api("POST", f"users/{name}/tokens", {})["token"]
        learner = Learner(name, f"{self.url}user/{name}/", token, self.homes / name)
        return self.cleanup.enter_context(closing(learner))

    def processes(self, learner: Learner) -> list[psutil.Process]:
        """The learner's Jupyter server, then all its descendants."""
        children = self.process.children()
        (server,) = (p for p in children if p.environ().get("JUPYTERHUB_USER") == learner.name)
        return [server, *server.children(recursive=True)]


def free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        servers = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


@contextmanager
def start_hub(
    *, installation: Path | None = None, environment: Mapping[str, str] | None = None
) -> Iterator[Hub]:
    """Run the hub of an `installation` of the wheel, or else this Python's on the built clbook.

    `environment` is added to each learner's.
    """
    with ExitStack() as cleanup:
        # Not under pytest's long paths: an ipc socket's address holds about 100 bytes.
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="hub-")))
        env = {name: value for name, value in os.environ.items() if not name.startswith("JUPYTER")}
        env.setdefault("RUSTUP_HOME", str(Path.home() / ".rustup"))
        added = dict(environment or {})
        if installation:
            python = installation / "bin" / "python"
            configuration = installation / "share/clbook/classroom" / CONFIGURATION.name
        else:
            python, configuration = Path(sys.executable), CONFIGURATION
            env["PATH"] = f"{BINARY.parent}:{env['PATH']}"
            added["JUPYTER_PATH"] = str(register(folder))
            added["JUPYTER_CONFIG_PATH"] = str(ROOT / "tests" / "jupyter")
        ports, token = free_ports(3), secrets.token_hex()
        (folder / "tests_config.py").write_text(
            OVERRIDES.format(
                configuration=str(configuration),
                ports=ports,
                homes=f"{folder}/{{username}}",
                environment=added,
                token=token,
            )
        )
        command = [str(python), "-m", "jupyterhub", "-f", "tests_config.py", "--log-level=WARN"]
        process = psutil.Popen(command, cwd=folder, env=env, stdin=subprocess.DEVNULL)
        cleanup.callback(_stop, process)
        hub = Hub(f"http://127.0.0.1:{ports[0]}/", token, folder, process, cleanup)
        wait_until(hub.is_up, "JupyterHub to start")
        yield hub


def _stop(hub: psutil.Popen) -> None:
    started = hub.children(recursive=True)
    hub.terminate()
    hub.wait(TIMEOUT)
    for process in started:
        with suppress(psutil.NoSuchProcess):
            process.kill()
