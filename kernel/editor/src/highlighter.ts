// Gives an editor the language that its first line asks for.

import type { Extension, Text } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import type { Host } from "./host";
import { kindOf, type Kind } from "./kind";
import { parser } from "./tokens";

/** Turns the highlighting of one editor on or off. It may be called any number of times. */
export type Highlighter = (view: EditorView, on: boolean) => void;

export function createHighlighter(host: Host): Highlighter {
  const { Compartment, EditorState, StateEffect } = host.state;
  const languages = createLanguages(host);
  const languageOf = (text: Text) => languages[kindOf(text.iterLines())];

  const language = new Compartment();
  const followFirstLine = EditorState.transactionExtender.of((change) => {
    const wanted = change.docChanged && languageOf(change.newDoc);
    if (!wanted || wanted === language.get(change.startState)) return null;
    return { effects: language.reconfigure(wanted) };
  });

  const whole = new Compartment();
  return (view, on) => {
    if (on === (language.get(view.state) !== undefined)) return;
    const content = on ? [language.of(languageOf(view.state.doc)), followFirstLine] : [];
    const isNew = whole.get(view.state) === undefined;
    view.dispatch({
      effects: isNew ? StateEffect.appendConfig.of(whole.of(content)) : whole.reconfigure(content),
    });
  };
}

function createLanguages(host: Host): Record<Kind, Extension> {
  const { HighlightStyle, StreamLanguage, syntaxHighlighting } = host.language;
  const { Tag } = host.highlight;
  const tokenTable = { dataType: Tag.define(), directive: Tag.define(), plain: Tag.define() };
  // The colours are the theme's own, so they change with it.
  const colours = syntaxHighlighting(
    HighlightStyle.define([
      { tag: tokenTable.dataType, color: "var(--jp-mirror-editor-attribute-color)" },
      {
        tag: tokenTable.directive,
        color: "var(--jp-mirror-editor-string-2-color)",
        fontWeight: "bold",
      },
    ]),
  );
  // An editor uses the first of its languages. The notebook's own, Rust, stays in place below.
  const above = (kind: Exclude<Kind, "rust">) => [
    host.state.Prec.highest(StreamLanguage.define({ ...parser(kind), tokenTable })),
    colours,
  ];
  return { opencl: above("opencl"), sycl: above("sycl"), directives: above("directives"), rust: [] };
}
