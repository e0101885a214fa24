"""JupyterLab's own debugger, on a scan that is off by one."""

import nbformat
from playwright.sync_api import expect

from lab import SCREENSHOTS, Notebook, open_browser, serve

SCAN = """%%opencl
kernel void scan(global int *a) {
    local int tile[8];
    int me = get_local_id(0);
    tile[me] = a[me];
    for (int d = 1; d < 8; d *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int left = 0;
        if (me > d)
            left = tile[me - d];
        barrier(CLK_LOCAL_MEM_FENCE);
        tile[me] += left;
    }
    a[me] = tile[me];
}
%buffer int a[8] = i + 1
%launch scan(a) global=8 local=8
%expect a == (i + 1) * (i + 2) / 2"""
ABOVE_THE_EMPTY_PART = {"x": 0, "y": 0, "width": 1200, "height": 600}


def test_a_breakpoint_steps_across_a_barrier_and_shows_each_work_item(tmp_path):
    kernelspec = {"name": "clbook", "display_name": "OpenCL (clbook)"}
    cells = [nbformat.v4.new_code_cell(SCAN)]
    book = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernelspec})
    nbformat.write(book, tmp_path / "scan.ipynb")
    with serve(cwd=tmp_path) as server, open_browser() as page:
        notebook = Notebook(page, server, "scan.ipynb")
        paused_line = page.locator(".jp-CodeCell .jp-DebuggerEditor-highlight")
        # At each pause JupyterLab shows "Globals" for a moment, and then the frame's own scope.
        variables = page.locator(".jp-DebuggerVariables-body.jp-debuggerVariables-local")

        def name(text):
            return variables.locator(".jp-DebuggerVariables-name").get_by_text(text, exact=True)

        def value(text):
            return name(text).locator("xpath=following-sibling::span[1]")

        def click_gutter(text):
            gutter = notebook.panel.locator("div.cm-breakpoint-gutter").bounding_box()
            line = notebook.panel.locator(".cm-line", has_text=text).bounding_box()
            page.mouse.click(gutter["x"] + gutter["width"] / 2, line["y"] + line["height"] / 2)

        page.locator(".jp-DebuggerBugButton").click()
        click_gutter("left = tile")
        expect(page.locator(".jp-DebuggerBreakpoint-line")).to_have_text("10")
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(paused_line).to_contain_text("left = tile[me - d];")
        expect(value("work-items here")).to_have_text("2 to 7")

        page.keyboard.press("F10")
        expect(paused_line).to_contain_text("barrier")
        expect(value("work-items here")).to_have_text("all 8")
        page.keyboard.press("F10")
        expect(paused_line).to_contain_text("tile[me] += left;")
        page.keyboard.press("F10")
        # The panel closes its rows when a pause's values arrive, so wait for one that has changed.
        expect(value("local tile")).to_have_text("1, 2, 5, 7, 9, 11, 13, 15")
        name("left").click()
        # Work-item 1 should have read 1.
        expect(value("work-item 1")).to_have_text("0")
        expect(value("work-item 2")).to_have_text("2")
        page.screenshot(path=SCREENSHOTS / "debugger.png", clip=ABOVE_THE_EMPTY_PART)

        page.reload()
        expect(value("left")).to_have_text("0, 0, 2, 3, 4, 5, 6, 7")
        page.keyboard.press("F9")
        expect(value("d")).to_have_text("2")
        expect(paused_line).to_contain_text("left = tile[me - d];")
        click_gutter("left = tile")
        expect(page.locator(".jp-DebuggerBreakpoint")).to_have_count(0)
        page.keyboard.press("F9")
        expect(paused_line).to_have_count(0)

        notebook.panel.locator(".cm-line", has_text="me > d").click()
        for key in ("End", "ArrowLeft", "ArrowLeft", "ArrowLeft", "="):
            page.keyboard.press(key)
        click_gutter("a[me] = tile[me]")
        expect(page.locator(".jp-DebuggerBreakpoint-line")).to_have_text("14")
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(value("local tile")).to_have_text("1, 3, 6, 10, 15, 21, 28, 36")
        page.keyboard.press("Shift+F9")
        expect(notebook.code_cells.locator(".jp-InputPrompt")).to_have_text("[2]:")
        assert notebook.outputs("error") == []
        notebook.close()
