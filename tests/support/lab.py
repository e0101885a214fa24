"""Runs a JupyterLab on this machine and drives it in Chromium."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import nbformat
from playwright.sync_api import Locator, Page, expect, sync_playwright

from client import TARGET, TIMEOUT, wait_until

SCREENSHOTS = TARGET / "screenshots"

SERVER_OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    # Gives the page `window.jupyterapp`.
    "--expose-app-in-browser",
    # These two would otherwise go to the network.
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]

SETTINGS: dict[str, dict[str, Any]] = {
    "apputils-extension/notification": {"fetchNews": "false"},
    # Without windowing every cell is in the page, not only those in view.
    "notebook-extension/tracker": {
        "windowingMode": "none",
        "codeCellConfig": {"lineNumbers": True},
    },
}

CHROMIUM_OPTIONS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
]


@dataclass(frozen=True)
class Server:
    url: str
    token: str
    root: Path

    def api(self, path: str) -> Any:
        request = urllib.request.Request(
            f"{self.url}api/{path}", headers={"Authorization": f"token {self.token}"}
        )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(request, timeout=TIMEOUT) as response:
            return json.load(response)


@contextmanager
def serve(
    command: Sequence[str | Path] = (sys.executable, "-m", "jupyterlab"),
    *,
    cwd: Path,
    env: Mapping[str, str] = os.environ,
) -> Iterator[Server]:
    """Run a command that ends by starting JupyterLab, and whose last arguments go to it."""
    with tempfile.TemporaryDirectory(prefix="clbook-lab-") as folder:
        scratch = Path(folder)
        for name, values in SETTINGS.items():
            path = scratch / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(values))
        token = secrets.token_hex()
        process = subprocess.Popen(
            [*command, *SERVER_OPTIONS],
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            env={
                **env,
                "JUPYTER_TOKEN": token,
                "JUPYTER_RUNTIME_DIR": str(scratch / "runtime"),
                "JUPYTERLAB_SETTINGS_DIR": str(scratch / "settings"),
                "JUPYTERLAB_WORKSPACES_DIR": str(scratch / "workspaces"),
            },
        )
        try:
            yield _wait_for_server(process, scratch / "runtime", token)
        finally:
            process.terminate()
            process.wait(TIMEOUT)


def _wait_for_server(process: subprocess.Popen[bytes], runtime: Path, token: str) -> Server:
    answering: list[Server] = []

    def answers() -> bool:
        assert process.poll() is None, f"{process.args!r} ended with status {process.returncode}"
        try:
            # The server writes this file once it has chosen a port.
            [announcement] = runtime.glob("jpserver-*.json")
            info = json.loads(announcement.read_text())
            server = Server(info["url"], token, Path(info["root_dir"]))
            server.api("status")
        except (ValueError, OSError):
            return False
        answering.append(server)
        return True

    wait_until(answers, "JupyterLab to answer")
    return answering[0]


@contextmanager
def open_browser() -> Iterator[Page]:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        raise FileNotFoundError("there is no chromium on the PATH; tests/run installs it")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_OPTIONS)
        page = browser.new_page(viewport={"width": 1200, "height": 900})
        page.set_default_timeout(TIMEOUT * 1000)
        expect.set_options(timeout=TIMEOUT * 1000)
        yield page
        browser.close()


def copy_without_outputs(source: Path, folder: Path) -> None:
    notebook = nbformat.read(source, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    nbformat.write(notebook, folder / source.name)


class Notebook:
    """A notebook open in JupyterLab, its kernel ready."""

    def __init__(self, page: Page, server: Server, name: str) -> None:
        self.page = page
        page.goto(f"{server.url}lab/tree/{name}?reset&token={server.token}")
        page.wait_for_function(
            """name => {
                const context = window.jupyterapp?.shell.currentWidget?.context;
                const kernel = context?.sessionContext.session?.kernel;
                return context?.path === name && kernel?.connectionStatus === "connected"
                    && kernel.status === "idle";
            }""",
            arg=name,
        )
        page.evaluate("jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft())")
        self.panel = page.locator(".jp-NotebookPanel:visible")

    @property
    def code_cells(self) -> Locator:
        return self.panel.locator(".jp-CodeCell")

    def outputs(self, kind: Literal["stdout", "error", "any"] = "any") -> list[str]:
        """The text on the page of each output of a kind."""
        selector = {
            "stdout": '[data-mime-type="application/vnd.jupyter.stdout"]',
            "error": '[data-mime-type="application/vnd.jupyter.stderr"],'
            '[data-mime-type="application/vnd.jupyter.error"]',
            "any": ".jp-OutputArea-output",
        }[kind]
        return self.panel.locator(selector).all_text_contents()

    def command(self, name: str, **arguments: Any) -> None:
        """Run a JupyterLab command to its end."""
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args); }",
            [name, arguments],
        )

    def run_all(self) -> None:
        """Choose Run > Run All Cells, and wait until the last cell has run."""
        self.page.get_by_role("menuitem", name="Run", exact=True).click()
        self.page.locator('.lm-Menu [data-command="runmenu:run-all"]').click()
        last_prompt = self.code_cells.last.locator(".jp-InputPrompt")
        expect(last_prompt).to_have_text(f"[{self.code_cells.count()}]:")
        self.page.wait_for_function(
            "jupyterapp.shell.currentWidget.sessionContext.session.kernel.status === 'idle'"
        )

    def set_theme(self, theme: Literal["Light", "Dark"]) -> None:
        self.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        self.page.wait_for_selector(
            f'body[data-jp-theme-name="JupyterLab {theme}"]', state="attached"
        )
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def screenshot(self, name: str) -> Path:
        """Save a picture of every cell in target/screenshots/."""
        viewport = self.page.viewport_size
        assert viewport is not None
        cells = self.panel.locator(".jp-WindowedPanel-viewport")
        height = cells.evaluate("cells => cells.scrollHeight")
        self.page.set_viewport_size({"width": viewport["width"], "height": height + 300})
        path = SCREENSHOTS / f"{name}.png"
        cells.screenshot(path=path)
        self.page.set_viewport_size(viewport)
        return path

    def close(self) -> None:
        """End the kernel, and save so that the page lets the browser leave."""
        self.command("docmanager:save")
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
