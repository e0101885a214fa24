"""The JupyterLab extension and the logo: installed, and at work in a real browser."""

import json
import os
import subprocess

import nbformat
import pytest
from playwright.sync_api import expect

from client import BINARY
from lab import Notebook, open_browser, serve

OPENCL = r"""%%opencl -D SCALE=2
#define TILE 4
// Each work-item scales one vector.
kernel void scale(global float4 *data, local float *tile, const uint length) {
    size_t index = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (index < length) data[index] *= SCALE * sqrt(0.5f);
    printf("done: %d\n", (int)index);
}
%buffer float4 vectors[8] = iota
%launch scale(vectors, local(4), 8) global=8 local=4 check=off"""

DIRECTIVES = """// Directives alone.
%buffer int grid[2][2] = {{1, 2},
                          {3, 4}}
%let N = 2 * rows(grid) % 3
%for t in 0..N
%launch scale(vectors, local(4), t) global=(8, N) -D SCALE=sqrt(t)
%show grid as animation min=0 max=N
%end
%expect grid == fill(1) within 0.1%
%save grid "grid.npy" overwrite"""

SYCL = """%%sycl -O2
#include <sycl/sycl.hpp>
template <typename T> constexpr T twice(T global) { return 2 * global; }
int main() {
    sycl::queue q;
    q.parallel_for(sycl::range<1>(4), [=](sycl::id<1> i) { twice(i[0]); }).wait();
}"""

RUST = """let kernel = cl::get::<f32>("vectors")?;
fn half(global: f32) -> f32 { global / 2.0 }"""

# The theme's colour for each role, as in --jp-mirror-editor-NAME-color.
KEYWORD, TYPE, BUILT_IN, CONSTANT = "keyword", "attribute", "builtin", "property"
DIRECTIVE, PLAIN = "string-2", None

HAS_COLOUR = """([cell, word, role]) => {
    const editor = jupyterapp.shell.currentWidget.content.widgets[cell].editor.editor;
    const at = editor.state.doc.toString().indexOf(word);
    if (at < 0) throw new Error(`there is no ${word}`);
    const { node } = editor.domAtPos(at + 1);
    const probe = editor.dom.appendChild(document.createElement("span"));
    probe.style.color = role ? `var(--jp-mirror-editor-${role}-color)` : "";
    const wanted = getComputedStyle(probe).color;
    probe.remove();
    const shown = getComputedStyle(node instanceof Text ? node.parentElement : node);
    // The light theme has one green for keywords and built-ins.
    const bold = ["keyword", "operator", "string-2"].includes(role);
    return shown.color === wanted && bold === (shown.fontWeight === "700");
}"""


def assert_colours(notebook, cell, roles):
    """Each word, where it first stands in the cell, comes to have the colour of its role."""
    for word, role in roles.items():
        try:
            notebook.page.wait_for_function(HAS_COLOUR, arg=[cell, word, role], timeout=20_000)
        except Exception as error:
            error.add_note(f"`{word}` in cell {cell} should have the colour {role}")
            raise


@pytest.fixture(scope="module")
def server(tmp_path_factory, jupyter_path):
    """It also has a kernel named `other`, whose language is Rust too."""
    other = tmp_path_factory.mktemp("other")
    spec = json.loads((jupyter_path / "kernels/clbook/kernel.json").read_text())
    (other / "kernels/other").mkdir(parents=True)
    (other / "kernels/other/kernel.json").write_text(json.dumps(spec | {"display_name": "Other"}))
    env = os.environ | {"JUPYTER_PATH": f"{jupyter_path}:{other}"}
    with serve(cwd=tmp_path_factory.mktemp("notebooks"), env=env) as running:
        yield running


@pytest.fixture(scope="module")
def page():
    with open_browser() as opened:
        yield opened


@pytest.fixture
def open_notebook(server, page, request):
    opened, errors = [], []

    def record(error):
        if "clbook-editor" in error.stack:
            errors.append(error)

    def start(*cells, kernel="clbook"):
        source = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(code) for code in cells],
            metadata={"kernelspec": {"name": kernel, "display_name": kernel}},
        )
        nbformat.write(source, server.root / f"{request.node.name}.ipynb")
        opened.append(Notebook(page, server, f"{request.node.name}.ipynb"))
        return opened[0]

    page.on("pageerror", record)
    yield start
    page.remove_listener("pageerror", record)
    for notebook in opened:
        notebook.close()
    assert errors == []


def edit(notebook, cell, place="End"):
    notebook.code_cells.nth(cell).locator(".cm-content").click()
    notebook.page.keyboard.press(f"Control+{place}")
    return notebook.page.keyboard


def source_of(notebook):
    return notebook.page.evaluate(
        "jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel.source"
    )


def test_each_kind_of_cell_in_both_themes(open_notebook):
    notebook = open_notebook(OPENCL, DIRECTIVES, SYCL, RUST)
    opencl = {
        "%%opencl": DIRECTIVE,
        "#define": "meta",
        "Each": "comment",
        "kernel": KEYWORD,
        "global float4": KEYWORD,
        "float4": TYPE,
        "length": PLAIN,
        "get_global_id": BUILT_IN,
        "CLK_LOCAL_MEM_FENCE": CONSTANT,
        "0.5f": "number",
        "%d": "string",
        "%launch": DIRECTIVE,
        "global=": KEYWORD,
    }
    directives = {
        "%buffer": DIRECTIVE,
        "int": TYPE,
        "rows": BUILT_IN,
        "%for": DIRECTIVE,
        "in 0": KEYWORD,
        "..": "operator",
        "-D": KEYWORD,
        "animation": CONSTANT,
        "min=": KEYWORD,
        "fill": BUILT_IN,
    }
    sycl = {
        "%%sycl": DIRECTIVE,
        "sycl.hpp": "string",
        "constexpr": KEYWORD,
        "global": PLAIN,
        "queue": TYPE,
        "parallel_for": BUILT_IN,
    }
    rust = {"let": KEYWORD, "fn": KEYWORD}
    for theme in ("Dark", "Light"):
        notebook.set_theme(theme)
        for cell, roles in enumerate([opencl, directives, sycl, rust]):
            assert_colours(notebook, cell, roles)
        notebook.screenshot(f"editor-{theme.lower()}")


def test_the_language_follows_the_first_line_as_it_is_typed(open_notebook):
    notebook = open_notebook("\nimpl A {}\nconstant float4 b;\ntemplate")
    assert_colours(notebook, 0, {"impl": KEYWORD})
    keyboard = edit(notebook, 0, "Home")
    keyboard.type("%%opencl")
    as_opencl = {"impl": PLAIN, "constant": KEYWORD, "template": PLAIN}
    assert_colours(notebook, 0, as_opencl)
    for _ in "opencl":
        keyboard.press("Backspace")
    keyboard.type("sycl")
    assert_colours(notebook, 0, {"constant": PLAIN, "template": KEYWORD})
    keyboard.press("Shift+Home")
    keyboard.press("Delete")
    assert_colours(notebook, 0, {"impl": KEYWORD})

    notebook.command("notebook:insert-cell-below")
    edit(notebook, 1).type("%%opencl\nkernel void k() {\nreturn;")
    assert source_of(notebook) == "%%opencl\nkernel void k() {\n    return;"
    assert_colours(notebook, 1, {"kernel": KEYWORD})
    keyboard.press("Control+/")
    assert source_of(notebook).endswith("\n    // return;")
    notebook.command("notebook:move-cell-up")
    assert_colours(notebook, 0, {"kernel": KEYWORD})
    notebook.command("notebook:change-cell-to-raw")
    assert_colours(notebook, 0, {"kernel": PLAIN})
    notebook.command("notebook:change-cell-to-code")
    assert_colours(notebook, 0, {"kernel": KEYWORD})


def test_only_clbooks_notebooks_are_touched(open_notebook):
    notebook = open_notebook("%%opencl\n;impl A {}", kernel="other")
    change = (
        "name => jupyterapp.shell.currentWidget.sessionContext.changeKernel({name}).then(() => 0)"
    )
    assert_colours(notebook, 0, {"impl": KEYWORD})
    notebook.page.evaluate(change, "clbook")
    assert_colours(notebook, 0, {"%%opencl": DIRECTIVE, "impl": PLAIN})
    notebook.page.evaluate(change, "other")
    assert_colours(notebook, 0, {"impl": KEYWORD})


def test_tab_offers_names_and_not_the_rest_of_the_cell(open_notebook):
    notebook = open_notebook(
        "%buffer int apples[2]\n%buffer int pears[2]",
        "// A remark.\n%expect pears == {0, 0}\n%show ",
        "%%opencl\nkernel void k() {\n    int neighbour = 0;\n",
    )
    notebook.command("notebook:run-cell")
    expect(notebook.code_cells.first.locator(".jp-InputPrompt")).to_have_text("[1]:")
    offered = notebook.page.locator(".jp-Completer:visible .jp-Completer-match")

    keyboard = edit(notebook, 1)
    keyboard.press("Tab")
    expect(offered).to_have_text(["apples", "pears"])
    keyboard.press("Enter")
    assert source_of(notebook).endswith("\n%show apples")

    def complete(typed, line):
        keyboard.type(typed)
        keyboard.press("Tab")
        expect(offered).to_have_text([line.split()[-1]])
        keyboard.press("Enter")
        last = notebook.panel.locator(".jp-mod-active .cm-line").last
        expect(last).to_have_text(line)

    complete("\n%laun", "%launch")
    edit(notebook, 2).press("Tab")
    assert source_of(notebook).endswith(";\n    ")
    complete("neigh", "neighbour")
    complete(" = get_work_d", "neighbour = get_work_dim")
    keyboard.press("Shift+Tab")
    expect(notebook.page.locator(".jp-Tooltip")).to_contain_text("uint get_work_dim(")
    keyboard.press("Escape")


@pytest.mark.parametrize(
    ("typed", "offers"),
    [
        ("%launch k(a) gl", ["global="]),
        ("%time k(\na) global=4 lo", ["local="]),
        ('%buffer float a[] = load("ph', ["photo.png"]),
        ("%for t in 0..4\n%let turn = 2\n%launch k(a) global=2*tu", ["turn"]),
    ],
    ids=["global", "continued", "file", "number"],
)
def test_tab_in_a_directive_offers_only_what_can_stand_there(server, open_notebook, typed, offers):
    (server.root / "photo.png").touch()
    program = 'kernel void k(global int *a) { local long lots; printf("phase"); }'
    notebook = open_notebook("%who", f"%%opencl\n{program}\n{typed}")
    notebook.command("notebook:run-cell")
    expect(notebook.code_cells.first.locator(".jp-InputPrompt")).to_have_text("[1]:")
    keyboard = edit(notebook, 1)
    keyboard.press("Tab")
    expect(notebook.page.locator(".jp-Completer:visible .jp-Completer-match")).to_have_text(offers)
    keyboard.press("Enter")
    assert source_of(notebook).endswith(typed[:-2] + offers[0])


def test_install_and_uninstall_touch_only_their_own_files(tmp_path):
    def run(command):
        subprocess.run([BINARY, command, "--prefix", tmp_path], check=True)

    data = tmp_path / "share/jupyter"
    extension = data / "labextensions/clbook-editor"
    neighbour = data / "labextensions/another/package.json"
    for path in (neighbour, extension / "static/remoteEntry.0.js"):
        path.parent.mkdir(parents=True)
        path.touch()

    run("install")
    script = json.loads((extension / "package.json").read_text())["jupyterlab"]["_build"]["load"]
    assert list((extension / "static").iterdir()) == [extension / script]
    run("uninstall")
    assert [path for path in data.rglob("*") if path.is_file()] == [neighbour]


def test_the_browser_can_draw_each_logo(server, page):
    logos = server.api("kernelspecs")["kernelspecs"]["clbook"]["resources"]
    page.goto(f"{server.url}lab?reset&token={server.token}")
    expect(page.locator('.jp-LauncherCard img[src*="clbook/logo-svg.svg"]').first).to_be_visible()
    size = """async url => {
        const image = Object.assign(new Image(), {src: url});
        await image.decode();
        return [image.naturalWidth, image.naturalHeight];
    }"""
    assert page.evaluate(size, logos["logo-32x32"]) == [32, 32]
    assert page.evaluate(size, logos["logo-64x64"]) == [64, 64]
    width, height = page.evaluate(size, logos["logo-svg"])
    assert width == height > 0
