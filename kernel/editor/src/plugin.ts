// The JupyterLab plugin: it finds the code cells of clbook's notebooks.

import { createHighlighter, type Highlighter } from "./highlighter";
import type { Host, NotebookPanel, NotebookTracker } from "./host";

export const NAME = "clbook-editor";

export function createPlugin(host: Host) {
  return {
    id: `${NAME}:highlighting`,
    description: "Highlights OpenCL cells, SYCL cells and directives in clbook's notebooks.",
    autoStart: true,
    requires: [host.notebook.INotebookTracker],
    activate(_application: unknown, notebooks: NotebookTracker): void {
      const highlight = createHighlighter(host);
      notebooks.forEach((panel) => void follow(panel, highlight));
      notebooks.widgetAdded.connect((_, panel) => void follow(panel, highlight));
    },
  };
}

async function follow(panel: NotebookPanel, highlight: Highlighter): Promise<void> {
  const { model, ready } = panel.context;
  const update = () => {
    if (panel.isDisposed) return;
    for (const cell of panel.content.widgets) {
      void cell.ready.then(() => {
        if (cell.isDisposed || cell.model.type !== "code" || !cell.editor) return;
        highlight(cell.editor.editor, model.getMetadata("kernelspec")?.name === "clbook");
      });
    }
  };
  await ready;
  model.cells.changed.connect(update);
  model.metadataChanged.connect(update);
  update();
}
