// The JupyterLab plugin: it finds the code cells of clbook's notebooks.

import { createCompletion } from "./completion";
import { createHighlighter } from "./highlighter";
import type { Editor, Host, NotebookPanel, NotebookTracker } from "./host";

export const NAME = "clbook-editor";

type Adapt = (editor: Editor, isOurs: boolean) => void;

export function createPlugin(host: Host) {
  return {
    id: `${NAME}:highlighting`,
    description: "Highlights OpenCL cells, SYCL cells and directives in clbook's notebooks.",
    autoStart: true,
    requires: [host.notebook.INotebookTracker],
    activate(_application: unknown, notebooks: NotebookTracker): void {
      const [highlight, complete] = [createHighlighter(host), createCompletion(host)];
      const adapt: Adapt = (editor, isOurs) => {
        highlight(editor.editor, isOurs);
        complete(editor, isOurs);
      };
      notebooks.forEach((panel) => void follow(panel, adapt));
      notebooks.widgetAdded.connect((_, panel) => void follow(panel, adapt));
    },
  };
}

async function follow(panel: NotebookPanel, adapt: Adapt): Promise<void> {
  const { model, ready } = panel.context;
  const update = () => {
    if (panel.isDisposed) return;
    for (const cell of panel.content.widgets) {
      void cell.ready.then(() => {
        if (cell.isDisposed || cell.model.type !== "code" || !cell.editor) return;
        adapt(cell.editor, model.getMetadata("kernelspec")?.name === "clbook");
      });
    }
  };
  await ready;
  model.cells.changed.connect(update);
  model.metadataChanged.connect(update);
  update();
}
