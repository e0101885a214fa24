// Splits C, C++ and directives into tokens, a line at a time.
//
// Every character is in a token, and each space or sign is a token of its own. On Tab, JupyterLab
// offers the cell's tokens that extend the one at the cursor. With none there, it would offer them
// all, comments too, and bury the kernel's answer.

import type { StreamParser, StringStream } from "@codemirror/language";
import type { Kind } from "./kind";
import { DIRECTIVE, OPENCL, SYCL, type Words } from "./words";

/** `dataType`, `directive` and `plain` are ours; the rest are names of Lezer's tags. */
export type Style =
  | "comment"
  | "dataType"
  | "directive"
  | "keyword"
  | "meta"
  | "number"
  | "operator"
  | "plain"
  | "propertyName"
  | "string"
  | "variableName.standard";

interface State {
  /** What the present line is. */
  line: "code" | "magic" | "directive" | "preprocessor";
  /** A comment or raw string that is still open. */
  open: { style: Style; until: string } | null;
  /** The last token that was neither space nor comment. */
  previous: string;
  /** Whether that token is on the present line. */
  midLine: boolean;
  depth: number;
  /** `depth` where the present directive began. */
  directiveDepth: number;
  /** The present directive's name, and how many tokens have followed it. */
  directive: string;
  tokens: number;
}

const NAME = /^[\p{L}_][\p{L}\p{N}_]*/u;
/** As the preprocessor has it, which also takes in a work size such as `8x8`. `0..8` is a range. */
const NUMBER = /^\.?\d(?:[eEpP][+-]|'?\w|\.(?!\.))*/;
const QUOTED = /^(?:"(?:\\.|[^"])*"?|'(?:\\.|[^'])*'?)/;

export function parser(kind: Exclude<Kind, "rust">): StreamParser<State> {
  return {
    name: kind,
    mergeTokens: false,
    startState,
    token: (stream, state) => token(kind, stream, state),
    indent(state, text, context) {
      if (state.open) return null;
      const closes = /^\s*[)\]}]/.test(text) ? 1 : 0;
      return Math.max(state.depth - closes, 0) * context.unit;
    },
    languageData: {
      commentTokens: { line: "//", block: { open: "/*", close: "*/" } },
      indentOnInput: /^\s*\}$/,
    },
  };
}

/** Whether the last of some lines ends inside a directive, or is the cell's `%%` line. */
export function endsInDirective(kind: Exclude<Kind, "rust">, lines: Iterable<StringStream>): boolean {
  const state = startState();
  for (const stream of lines) {
    if (stream.eol()) beginLine(state);
    while (!stream.eol()) {
      token(kind, stream, state);
      stream.start = stream.pos;
    }
  }
  return state.line === "directive" || state.line === "magic";
}

function startState(): State {
  return {
    line: "code",
    open: null,
    previous: "",
    midLine: false,
    depth: 0,
    directiveDepth: 0,
    directive: "",
    tokens: 0,
  };
}

function token(kind: Kind, stream: StringStream, state: State): Style {
  if (stream.sol()) beginLine(state);
  if (!state.open) {
    if (stream.eat(/\s/)) return "plain";
    if (stream.match(/^\/\/.*/)) return "comment";
    if (stream.match("/*")) state.open = { style: "comment", until: "*/" };
    const raw = !state.open && kind === "sycl" && stream.match(/^R"([^\s()\\]*)\(/);
    if (Array.isArray(raw)) state.open = { style: "string", until: `)${raw[1]}"` };
  }
  if (state.open) {
    const { style, until } = state.open;
    if (stream.skipTo(until) && stream.match(until)) state.open = null;
    else stream.skipToEnd();
    return style;
  }
  const style = (!state.midLine && opener(kind, stream, state)) || inner(kind, stream, state);
  state.previous = stream.current();
  state.midLine = true;
  return style;
}

function beginLine(state: State): void {
  state.midLine = false;
  const goesOn =
    state.line === "directive" ? state.depth > state.directiveDepth : state.previous === "\\";
  if (state.line !== "code" && !goesOn) {
    state.line = "code";
    state.previous = ";";
  }
}

/** A token that only the start of a line can hold. */
function opener(kind: Kind, stream: StringStream, state: State): Style | null {
  if (state.previous === "" && kind !== "directives" && stream.match(`%%${kind}`)) {
    state.line = "magic";
    return "directive";
  }
  if (stream.match(/^#\s*\w*/)) {
    state.line = "preprocessor";
    return "meta";
  }
  // Between statements, `%` cannot be C's remainder. So a misspelt name counts too.
  const between = state.line === "directive" || /^[;{}]$/.test(state.previous);
  const allowed = kind === "sycl" ? stream.match(DIRECTIVE.mark, false) : kind === "directives" || between;
  // Within a directive's brackets, it can be again.
  const isRemainder = state.line === "directive" && !stream.match(DIRECTIVE.name, false);
  if (allowed && !isRemainder && stream.match(/^%[a-z]\w*/)) {
    if (state.line === "directive") state.depth = state.directiveDepth;
    state.line = "directive";
    state.directiveDepth = state.depth;
    state.directive = stream.current();
    state.tokens = 0;
    return "directive";
  }
  return null;
}

function inner(kind: Kind, stream: StringStream, state: State): Style {
  if (stream.match(QUOTED)) return "string";
  if (state.line === "magic") {
    stream.match(/^\S+/);
    return stream.current().startsWith("-") ? "propertyName" : "plain";
  }
  if (/^#\s*include$/.test(state.previous) && stream.match(/^<[^>]*>?/)) return "string";
  if (state.line === "directive") {
    state.tokens += 1;
    const style = directiveSign(stream, state);
    if (style) return style;
  }
  if (stream.match(NUMBER)) return "number";
  if (stream.match(NAME)) {
    if (state.line === "directive") return directiveWord(stream, state);
    return word(kind === "sycl" ? SYCL : OPENCL, stream, state);
  }
  stream.match(/^[^]/u);
  const sign = stream.current();
  if ("([{".includes(sign)) state.depth += 1;
  if (")]}".includes(sign)) state.depth = Math.max(state.depth - 1, 0);
  return "+-*/%=<>!&|^~?".includes(sign) ? "operator" : "plain";
}

function word(words: Words, stream: StringStream, state: State): Style {
  const name = stream.current();
  if (words.keyword.test(name)) return "keyword";
  if (words.builtIn.test(name) && stream.match(/^\s*(<[^<>()]*>)?\(/, false)) {
    return "variableName.standard";
  }
  if (words.type.test(name) && state.previous !== ".") return "dataType";
  return words.constant.test(name) ? "propertyName" : "plain";
}

/** The signs that only a directive has. */
function directiveSign(stream: StringStream, state: State): Style | null {
  if (stream.match("..")) return "operator";
  const isApart = /\s/.test(stream.string.charAt(stream.pos - 1));
  const outermost = state.depth === state.directiveDepth;
  const builds = DIRECTIVE.building.test(state.directive);
  if (builds && outermost && isApart && stream.match(/^-D(?=\s*[A-Za-z_]|\s*$)/)) return "keyword";
  const isPercentage = state.directive === "%expect" && /^\.?\d/.test(state.previous);
  return isPercentage && stream.match(/^%(?=\s*($|\/[/*]))/) ? "number" : null;
}

function directiveWord(stream: StringStream, state: State): Style {
  const name = stream.current();
  const outermost = state.depth === state.directiveDepth;
  if (state.previous === ".") return "plain";
  if (name === "profile" && stream.match(/^\s*\.(?!\.)/, false)) return "variableName.standard";
  if (name === "printed" && state.previous === "%expect" && stream.match(/^\s*==\s*\{\s*["}]/, false)) {
    return "variableName.standard";
  }
  if (state.directive === "%for" && state.tokens === 2 && name === "in") return "keyword";
    const isOption = outermost && stream.match(/^\s*=(?!=)/, false);
  // What comes right after a directive's name is the user's own word, or a type, except in SYCL.
  if (state.tokens > 1 || (isOption && DIRECTIVE.mark.test(state.directive))) {
    if (isOption && DIRECTIVE.option.test(name) && state.previous !== "-D") return "keyword";
    if (outermost && DIRECTIVE.keyword.test(name)) return "keyword";
    if (state.previous === "as" || (state.previous === "=" && /^(on|off)$/.test(name))) {
      return "propertyName";
    }
    if (name === "iota") return "variableName.standard";
  }
  const mayCall = state.tokens > 1 || state.directive === "%expect";
  if (mayCall && DIRECTIVE.builtIn.test(name) && stream.match(/^\s*\(/, false)) {
    return "variableName.standard";
  }
  if (OPENCL.type.test(name)) return "dataType";
  return OPENCL.constant.test(name) ? "propertyName" : "plain";
}
