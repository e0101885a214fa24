// Leaves Tab in a directive to the kernel, which knows what can stand there.
//
// JupyterLab adds the cell's own words to the kernel's answers, and sorts C's `global` before a
// launch's `global=`. It has no switch for one cell, so in a directive the editor shows it no words.

import type { Editor, Host } from "./host";
import { kindOf } from "./kind";
import { endsInDirective } from "./tokens";

/** Turns that on or off for one editor. It may be called any number of times. */
export type Completion = (editor: Editor, on: boolean) => void;

export function createCompletion(host: Host): Completion {
  const ownWords = new WeakMap<Editor, Editor["getTokens"]>();

  function isInDirective({ state }: Editor["editor"]): boolean {
    const kind = kindOf(state.doc.iterLines());
    const lines = state.sliceDoc(0, state.selection.main.head).split("\n");
    const streams = lines.map((line) => new host.language.StringStream(line, state.tabSize, 1));
    return kind !== "rust" && endsInDirective(kind, streams);
  }

  return (editor, on) => {
    const all = ownWords.get(editor) ?? editor.getTokens.bind(editor);
    ownWords.set(editor, all);
    editor.getTokens = () => (on && isInDirective(editor.editor) ? [] : all());
  };
}
