"""Drives a built clbook through jupyter_client, as a front end does."""

import os
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from queue import Empty
from typing import Any, Literal

import psutil
import zmq
from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from jupyter_client.provisioning.local_provisioner import LocalProvisioner

ROOT = Path(__file__).resolve().parents[2]
TARGET = (ROOT / os.environ.get("CARGO_TARGET_DIR", "target")).resolve()
BINARY = Path(os.environ.get("CLBOOK_BIN", TARGET / "release" / "clbook")).resolve()
# Where tests/run installs DPC++, unless CLBOOK_SYCL_CXX names a compiler.
SYCL_CXX = os.environ.get("CLBOOK_SYCL_CXX") or str(TARGET / "test-sycl" / "bin" / "icpx")

# Only a hang should reach this: the first Rust cell takes many seconds on a busy machine.
TIMEOUT = 300

Message = dict[str, Any]
Bundle = dict[str, Any]
Transport = Literal["tcp", "ipc"]


@dataclass(frozen=True)
class Diagnostic:
    """One entry of an execute_reply's `clbook.diagnostics` metadata."""

    severity: str
    code: str
    message: str
    help: str
    line: int | None
    related_lines: list[int]

    @classmethod
    def from_json(cls, entry: Mapping[str, Any]) -> "Diagnostic":
        return cls(
            severity=entry["severity"],
            code=entry["code"],
            message=entry["message"],
            help=entry["help"] or "",
            line=entry["line"],
            related_lines=entry["related_lines"],
        )


@dataclass(repr=False)
class Cell:
    """What a client saw of one execution: the reply, and IOPub from busy to idle."""

    reply: Message
    messages: list[Message]

    def contents(self, msg_type: str) -> list[dict[str, Any]]:
        return [m["content"] for m in self.messages if m["msg_type"] == msg_type]

    def _stream(self, name: str) -> str:
        return "".join(c["text"] for c in self.contents("stream") if c["name"] == name)

    @property
    def status(self) -> str:
        return str(self.reply["content"]["status"])

    @property
    def ename(self) -> str | None:
        ename: str | None = self.reply["content"].get("ename")
        return ename

    @property
    def stdout(self) -> str:
        return self._stream("stdout")

    @property
    def stderr(self) -> str:
        return self._stream("stderr")

    @property
    def displays(self) -> list[Bundle]:
        """The MIME bundle of each display_data, other than passing lines of progress."""
        return [c["data"] for c in self.contents("display_data") if not c.get("transient")]

    @property
    def result(self) -> str | None:
        """The text/plain form of the execute_result."""
        results = self.contents("execute_result")
        return str(results[-1]["data"]["text/plain"]) if results else None

    @property
    def text(self) -> str:
        """The text/plain form of every display and result."""
        bundles = self.displays + [c["data"] for c in self.contents("execute_result")]
        return "\n".join(bundle["text/plain"] for bundle in bundles)

    @property
    def traceback(self) -> str:
        return "\n".join(line for c in self.contents("error") for line in c["traceback"])

    @property
    def diagnostics(self) -> list[Diagnostic]:
        entries = self.reply["metadata"].get("clbook", {}).get("diagnostics", [])
        return [Diagnostic.from_json(entry) for entry in entries]

    @property
    def codes(self) -> list[str]:
        return [d.code for d in self.diagnostics]

    def diagnostic(self, code: str) -> Diagnostic:
        """The first diagnostic with this code, which must exist."""
        found = [d for d in self.diagnostics if d.code == code]
        assert found, f"no `{code}` diagnostic in {self}"
        return found[0]

    def __repr__(self) -> str:
        return (
            f"Cell(status={self.status!r}, ename={self.ename!r}, diagnostics={self.diagnostics}, "
            f"stdout={self.stdout[:500]!r}, stderr={self.stderr[:500]!r}, text={self.text[:500]!r})"
        )


def is_status(message: Message, state: str) -> bool:
    return message["msg_type"] == "status" and bool(message["content"]["execution_state"] == state)


def parent_id(message: Message) -> str | None:
    msg_id: str | None = message["parent_header"].get("msg_id")
    return msg_id


def wait_until(condition: Callable[[], object], what: str) -> None:
    """Poll for something that no message announces."""
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {TIMEOUT} s for {what}")
        time.sleep(0.05)


def has_ended(process: psutil.Process) -> bool:
    try:
        return not process.is_running() or bool(process.status() == psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return True


@dataclass
class Kernel:
    """A running kernel and a client connected to it."""

    manager: KernelManager
    client: BlockingKernelClient
    cwd: Path
    _published: dict[str | None, list[Message]] = field(default_factory=dict, repr=False)
    _replies: dict[str | None, Message] = field(default_factory=dict, repr=False)

    def run(self, code: str, **options: Any) -> Cell:
        """Execute a cell and wait for its end. `options` are those of an execute_request."""
        # Otherwise a cell sent right after an error could be aborted with the queue.
        options.setdefault("stop_on_error", False)
        return self.finish(self.submit(code, **options))

    def ok(self, code: str, **options: Any) -> Cell:
        """Run a cell that must succeed."""
        cell = self.run(code, **options)
        assert cell.status == "ok", cell
        return cell

    def fails(self, code: str, ename: str) -> Diagnostic:
        """Run a cell that must fail with the code `ename`, and return that diagnostic."""
        cell = self.run(code)
        assert (cell.status, cell.ename) == ("error", ename), cell
        return cell.diagnostic(ename)

    def submit(self, code: str, **options: Any) -> str:
        """Send a cell without waiting, and return the request's id."""
        options.setdefault("allow_stdin", False)
        return str(self.client.execute(code, **options))

    def finish(self, msg_id: str) -> Cell:
        """Wait for a shell request's idle status and its reply."""
        self.wait_for(msg_id, lambda message: is_status(message, "idle"))
        return Cell(self.reply(msg_id), self._published.pop(msg_id))

    def wait_for(self, msg_id: str, wanted: Callable[[Message], bool]) -> Message:
        """Wait for a request's first IOPub message that is `wanted`. `finish` still sees it."""
        seen = self._published.setdefault(msg_id, [])
        checked = 0
        while True:
            for message in seen[checked:]:
                if wanted(message):
                    return message
            checked = len(seen)
            message = self.receive(self.client.get_iopub_msg)
            self._published.setdefault(parent_id(message), []).append(message)

    def wait_for_stdout(self, msg_id: str, text: str) -> None:
        """Wait until a cell has printed `text`, which it must do before it ends."""
        printed = ""

        def done(message: Message) -> bool:
            nonlocal printed
            if message["msg_type"] == "stream":
                printed += message["content"]["text"]
            return text in printed or is_status(message, "idle")

        self.wait_for(msg_id, done)
        assert text in printed, self.finish(msg_id)

    def reply(self, msg_id: str) -> Message:
        """Wait for the reply to a shell request."""
        while msg_id not in self._replies:
            message = self.receive(self.client.get_shell_msg)
            self._replies[parent_id(message)] = message
        return self._replies.pop(msg_id)

    def interrupt(self) -> None:
        """Interrupt and wait for the reply, so that a cell sent next cannot be the one it stops."""
        self.request("control", "interrupt_request", {})

    def request(self, channel: str, msg_type: str, content: Message) -> Message:
        with self.connect(channel) as socket:
            return self.ask(socket, msg_type, content)

    def ask(self, socket: zmq.Socket[bytes], msg_type: str, content: Message) -> Message:
        """Send a request, and return the socket's next message, which must be its reply."""
        session = self.client.session
        request = session.send(socket, msg_type, content)
        _, reply = session.recv(socket, mode=0)
        assert parent_id(reply) == request["header"]["msg_id"]
        assert reply["msg_type"] == msg_type.replace("_request", "_reply")
        answer: Message = reply["content"]
        return answer

    @contextmanager
    def connect(self, channel: str, kind: int = zmq.DEALER) -> Iterator[zmq.Socket[bytes]]:
        """A socket of its own on one of the kernel's channels."""
        info = self.manager.get_connection_info()
        separator = ":" if info["transport"] == "tcp" else "-"
        port = getattr(self.manager, f"{channel}_port")
        with zmq.Context() as context, context.socket(kind) as socket:
            socket.linger = 0
            socket.rcvtimeo = TIMEOUT * 1000
            socket.connect(f"{info['transport']}://{info['ip']}{separator}{port}")
            yield socket

    @cached_property
    def driver(self) -> str:
        """`PoCL 3.1` or the like, or else the first word of the driver's name."""
        (row,) = (line for line in self.ok("%devices").text.splitlines() if "(in use)" in line)
        pocl = re.search(r"Portable Computing Language (\d+\.\d+)", row)
        return f"PoCL {pocl[1]}" if pocl else re.split(r"\s{2,}", row)[3].split()[0]

    def unread(self) -> list[Message]:
        """What has been published for cells that had ended, or that were never sent."""
        published = [message for messages in self._published.values() for message in messages]
        return [message for message in published if message["msg_type"] != "status"]

    def processes(self) -> list[psutil.Process]:
        """The kernel's process, then all its descendants."""
        assert isinstance(self.manager.provisioner, LocalProvisioner)
        root = psutil.Process(self.manager.provisioner.pid)
        return [root, *root.children(recursive=True)]

    def workers(self) -> list[psutil.Process]:
        """The processes that hold a driver or the simulator."""
        found = []
        for process in self.processes()[1:]:
            with suppress(psutil.NoSuchProcess):
                if process.cmdline()[1:] in (["worker"], ["simulator"]):
                    found.append(process)
        return found

    def wait_for_spin(self) -> None:
        """Wait until a process of the kernel's has burnt more CPU time than any build takes."""
        first_seen: dict[int, float] = {}

        def spinning() -> bool:
            for process in self.processes():
                with suppress(psutil.NoSuchProcess):
                    used = process.cpu_times().user
                    if used - first_seen.setdefault(process.pid, used) > 1.5:
                        return True
            return False

        wait_until(spinning, "an endless loop to run")

    @contextmanager
    def starved(self) -> Iterator[None]:
        """Let the kernel's own process run only in short turns, so that its children get ahead."""
        process, done = self.processes()[0], threading.Event()

        def ration() -> None:
            while not done.wait(0.0005):
                process.suspend()
                done.wait(0.05)
                process.resume()

        thread = threading.Thread(target=ration)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def receive(self, get: Callable[..., Message]) -> Message:
        """Wait for a channel's next message, but not for a dead kernel's."""
        for _ in range(TIMEOUT):
            try:
                return get(timeout=1)
            except Empty:
                assert self.manager.is_alive(), "the kernel died"
        raise TimeoutError(f"the kernel sent nothing for {TIMEOUT} s")


def register(prefix: Path) -> Path:
    """Register the kernelspec under `prefix`, and return the folder to put on JUPYTER_PATH."""
    if not BINARY.is_file():
        raise FileNotFoundError(f"{BINARY} is missing: run tests/run, or set CLBOOK_BIN")
    subprocess.run([BINARY, "install", "--prefix", prefix], check=True, stdout=subprocess.DEVNULL)
    return prefix / "share" / "jupyter"


@contextmanager
def start_kernel(
    *,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    transport: Transport = "tcp",
    jupyter_path: Path | None = None,
    name: str = "clbook",
    wrapper: Sequence[str] = (),
) -> Iterator[Kernel]:
    """Start a kernel, with `env` added to this process's environment, and stop it afterwards.

    The kernelspec is the one in `jupyter_path`, or else a temporary one for BINARY. `wrapper` is a
    command that ends by executing its arguments, which are the kernel's.
    """
    with ExitStack() as cleanup:
        # Not under pytest's long paths: an ipc socket's address holds about 100 bytes.
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="clbook-test-")))
        if cwd is None:
            cwd = scratch / "cwd"
            cwd.mkdir()
        kernels = (jupyter_path or register(scratch)) / "kernels"
        manager = KernelManager(
            kernel_name=name,
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[str(kernels)]),
            connection_file=str(scratch / "connection.json"),
            transport=transport,
            ip=str(scratch / "socket") if transport == "ipc" else "127.0.0.1",
        )
        assert manager.kernel_spec
        manager.kernel_spec.argv[:0] = wrapper
        manager.start_kernel(env={**os.environ, **(env or {})}, cwd=str(cwd))
        cleanup.callback(_stop, manager)
        client = manager.blocking_client()
        client.start_channels()
        cleanup.callback(client.stop_channels)
        client.wait_for_ready(timeout=TIMEOUT)
        yield Kernel(manager, client, cwd)


def _stop(manager: KernelManager) -> None:
    if manager.has_kernel:
        manager.shutdown_kernel(now=not manager.is_alive())
