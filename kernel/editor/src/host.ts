// What the extension takes from the JupyterLab that loads it. Nothing here is bundled: CodeMirror
// works only if the whole page uses one copy of it.

import type { EditorView } from "@codemirror/view";

interface Packages {
  "@codemirror/language": typeof import("@codemirror/language");
  "@codemirror/state": typeof import("@codemirror/state");
  "@lezer/highlight": typeof import("@lezer/highlight");
  "@jupyterlab/notebook": { INotebookTracker: unknown };
}

/** Module federation's table of shared packages, by name and then by version. */
export type SharedScope = Record<string, Record<string, { get(): Promise<() => unknown> }>>;

export async function loadHost(scope: SharedScope) {
  async function load<Name extends keyof Packages>(name: Name): Promise<Packages[Name]> {
    // JupyterLab has these as singletons, so it alone provides them.
    const [provided] = Object.values(scope[name]);
    return (await provided.get())() as Packages[Name];
  }
  const [language, state, highlight, notebook] = await Promise.all([
    load("@codemirror/language"),
    load("@codemirror/state"),
    load("@lezer/highlight"),
    load("@jupyterlab/notebook"),
  ]);
  return { language, state, highlight, notebook };
}

export type Host = Awaited<ReturnType<typeof loadHost>>;

// The few parts of JupyterLab's public interfaces that are used. Its own type packages would bring
// hundreds of others.

interface Signal<Argument = unknown> {
  connect(slot: (sender: unknown, argument: Argument) => void): void;
}

export interface NotebookTracker {
  widgetAdded: Signal<NotebookPanel>;
  forEach(action: (panel: NotebookPanel) => void): void;
}

export interface NotebookPanel {
  content: { widgets: readonly Cell[] };
  context: {
    ready: Promise<void>;
    model: {
      cells: { changed: Signal };
      metadataChanged: Signal;
      getMetadata(key: "kernelspec"): { name?: string } | undefined;
    };
  };
  isDisposed: boolean;
}

export interface Cell {
  model: { type: string };
  /** A cell gets its editor only when it is first drawn. */
  ready: Promise<void>;
  editor: Editor | null;
  isDisposed: boolean;
}

export interface Editor {
  editor: EditorView;
  /** The words of the cell, which Tab offers beside the kernel's answers. */
  getTokens(): unknown[];
}
