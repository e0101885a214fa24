"""Two learners on the real JupyterHub, with classroom/jupyterhub_config.py."""

import stat
import urllib.error
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hub import LESSON, call, start_hub


@pytest.fixture(scope="module")
def hub():
    with start_hub() as running:
        yield running


@pytest.fixture(scope="module")
def learners(hub):
    """Both have taken the lesson, at the same time, and the first its Rust cell too."""

    def attend(name, rust):
        learner = hub.admit(name)
        learner.take_lesson(rust=rust)
        return learner

    with ThreadPoolExecutor() as pool:
        return list(pool.map(attend, ["first", "second"], [True, False]))


def is_private(path, home):
    """Whether `path` is in `home`, below a folder that only its owner may enter."""
    folders = [folder for folder in path.parents if home in folder.parents]
    return any(folder.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO) == 0 for folder in folders)


def test_output_and_state_are_each_learners_own(learners):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda learner: learner.sign(), learners))
    first, second = learners
    assert first.run("%buffer int mine[1]").status == "ok"
    assert second.run("%show mine").ename == "unknown-name"


def test_a_learners_token_opens_only_their_own_server(learners):
    first, second = learners
    with pytest.raises(urllib.error.HTTPError, match="403"):
        call("GET", f"{second.url}api/contents/{LESSON}", first.token)


def test_caches_and_temporary_files_are_private(hub, learners):
    for learner in learners:
        for process in hub.processes(learner)[1:]:
            env = process.environ()
            assert Path(env["HOME"]) == learner.home
            assert is_private(Path(env["TMPDIR"]) / "file", learner.home)
            assert Path(env.get("XDG_CACHE_HOME", learner.home)).is_relative_to(learner.home)
            assert "POCL_CACHE_DIR" not in env
        written = [path for path in learner.home.rglob("*") if path.is_file()]
        assert any("pocl" in path.parts for path in written)
        assert [path for path in written if not is_private(path, learner.home)] == []
    assert list(learners[0].home.glob(".tmp/clbook-*/cells"))


def test_a_kernel_listens_only_on_private_sockets(hub, learners):
    for learner in learners:
        addresses = set()
        for process in hub.processes(learner)[1:]:
            assert process.net_connections("inet") == []
            addresses |= {link.laddr for link in process.net_connections("unix") if link.laddr}
        # Jupyter's five channels, and one for Rust cells.
        assert len(addresses) == (6 if learner is learners[0] else 5)
        for address in addresses:
            assert is_private(Path(address).resolve(), learner.home), address


def test_the_teachers_limits_reach_the_kernel(hub, learners):
    learner = learners[1]
    assert learner.run("%buffer uchar large[300000000]").ename == "limit-exceeded"
    assert learner.run("%buffer uchar fair[1000000]").status == "ok"
    assert hub.processes(learner)[1].environ()["CLBOOK_LAUNCH_SECONDS"] == "60"
