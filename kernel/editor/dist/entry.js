"use strict";
(() => {
  // src/host.ts
  async function loadHost(scope) {
    async function load(name) {
      const [provided] = Object.values(scope[name]);
      return (await provided.get())();
    }
    const [language, state, highlight, notebook] = await Promise.all([
      load("@codemirror/language"),
      load("@codemirror/state"),
      load("@lezer/highlight"),
      load("@jupyterlab/notebook")
    ]);
    return { language, state, highlight, notebook };
  }

  // src/kind.ts
  function kindOf(lines) {
    let first = true;
    let inComment = false;
    for (const line of lines) {
      let rest = line.trim();
      if (rest === "") continue;
      const magic = first && /^%%(opencl|sycl)(\s|$)/.exec(rest);
      if (magic) return magic[1] === "sycl" ? "sycl" : "opencl";
      first = false;
      while (rest !== "" && (inComment || rest.startsWith("/*"))) {
        const end = rest.indexOf("*/", inComment ? 0 : 2);
        inComment = end < 0;
        rest = inComment ? "" : rest.slice(end + 2).trimStart();
      }
      if (rest !== "" && !rest.startsWith("//")) return rest.startsWith("%") ? "directives" : "rust";
    }
    return "rust";
  }

  // src/words.ts
  function anyOf(...lists) {
    return new RegExp(`^(?:${lists.join(" ").trim().split(/\s+/).join("|")})$`);
  }
  var LANES = "(2|3|4|8|16)";
  var ROUNDING = "(_rt[ezpn])?";
  var NUMERIC = `(u?(char|short|int|long)|half|float|double)${LANES}?`;
  var C_KEYWORDS = `
  auto break case const continue default do else enum extern for goto if inline register return
  sizeof static struct switch typedef union volatile while __attribute__`;
  var C_TYPES = "void bool char short int long float double signed unsigned size_t ptrdiff_t u?intptr_t";
  var C_CONSTANTS = `
  true false NULL NAN INFINITY MAXFLOAT HUGE_VALF? CHAR_BIT (U?(CHAR|SHRT|INT|LONG)|SCHAR)_(MIN|MAX)
  (FLT|DBL|HALF)_(MIN|MAX|EPSILON|DIG|MANT_DIG|RADIX|(MIN|MAX)(_10)?_EXP)
  M_(E|LOG2E|LOG10E|LN2|LN10|PI|PI_[24]|[12]_PI|2_SQRTPI|SQRT2|SQRT1_2)(_[FH])?`;
  var MATHEMATICS = `
  a?(sin|cos|tan)(h|pi)? atan2(pi)? sincos cbrt r?sqrt hypot pow[nr]? rootn exp(2|10|m1)? ldexp frexp
  log(2|10|1p|b)? ilogb erfc? [lt]gamma lgamma_r ceil floor round rint trunc fract modf copysign fabs
  fdim fma fmax fmin fmod mad maxmag minmag nan nextafter remainder remquo
  (half|native)_(cos|sin|tan|divide|exp(2|10)?|log(2|10)?|powr|recip|r?sqrt)
  abs abs_diff (add|sub|mad)_sat r?hadd clz ctz popcount (mad|mul)(_hi|24) rotate upsample
  clamp degrees radians max min mix sign step smoothstep cross dot (fast_)?(distance|length|normalize)
  is(equal|notequal|greater|greaterequal|less|lessequal|lessgreater|finite|inf|nan|normal|ordered|unordered)
  signbit any all select bitselect`;
  var OPENCL = {
    keyword: anyOf(
      C_KEYWORDS,
      "(__)?(kernel|global|local|constant|private|generic|read_only|write_only|read_write)",
      "restrict pipe vec_step"
    ),
    type: anyOf(
      C_TYPES,
      NUMERIC,
      `image(1d|1d_array|1d_buffer|2d|2d_array|2d_depth|2d_array_depth|3d)_t sampler_t event_t queue_t
     ndrange_t clk_event_t reserve_id_t cl_mem_fence_flags memory_order memory_scope
     atomic_(u?int|u?long|float|double|flag|u?intptr_t|size_t|ptrdiff_t)`
    ),
    constant: anyOf(C_CONSTANTS, "CLK?_[A-Z0-9_a-z]+ memory_(order|scope)_[a-z_]+"),
    builtIn: anyOf(
      MATHEMATICS,
      `get_(work_dim|num_groups|group_id|global_offset|(global|local)_(size|id|linear_id)|enqueued_local_size)
     get_((max_)?sub_group_size|(enqueued_)?num_sub_groups|sub_group_(local_)?id)
     barrier (read_|write_)?mem_fence async_work_group_(strided_)?copy wait_group_events prefetch
     (work|sub)_group_(barrier|all|any|broadcast|(reduce|scan_(in|ex)clusive)_(add|min|max))
     atom(ic)?_(add|sub|xchg|inc|dec|cmpxchg|min|max|and|or|xor) atomic_init atomic_work_item_fence
     atomic_(load|store|exchange|compare_exchange_(strong|weak)|flag_(test_and_set|clear))(_explicit)?
     atomic_fetch_(add|sub|min|max|and|or|xor)(_explicit)?
     convert_${NUMERIC}(_sat)?${ROUNDING} as_${NUMERIC} v(load|store)${LANES}
     v(load|store)a?_half${LANES}?${ROUNDING} shuffle2? to_(global|local|private) get_fence printf
     (read|write)_image(f|i|ui|h) get_image_(width|height|depth|dim|array_size|channel_(data_type|order))`
    )
  };
  var SYCL = {
    keyword: anyOf(
      C_KEYWORDS,
      `alignas alignof and catch class co_await co_return co_yield concept const_cast consteval constexpr
     constinit decltype delete dynamic_cast explicit final friend mutable namespace new noexcept not
     operator or override private protected public reinterpret_cast requires static_assert static_cast
     template this thread_local throw try typeid typename using virtual xor`
    ),
    type: anyOf(
      C_TYPES,
      NUMERIC,
      `u?int(8|16|32|64)_t char(8|16|32)_t wchar_t array string vector
     queue handler buffer (host_|local_)?accessor (nd_)?(range|item) id (sub_)?group stream event
     device platform context atomic_ref vec marray exception exception_list`
    ),
    constant: anyOf(
      C_CONSTANTS,
      "nullptr read_only write_only read_write no_init (default|cpu|gpu|accelerator)_selector_v"
    ),
    builtIn: anyOf(
      MATHEMATICS,
      `submit parallel_for single_task wait wait_and_throw malloc_(device|host|shared) free memcpy memset
     reduction group_(barrier|broadcast) (reduce|(in|ex)clusive_scan)_over_group printf
     get_(global|local|group)(_linear)?_(id|range) get_(group|sub_group|id|range|linear_id)`
    )
  };
  var DIRECTIVE = {
    /** Needed only where `%name` could also be a remainder. */
    name: /^%(buffer|let|for|end|swap|launch|show|expect|trace|step|time|profile|save|layout|export|devices?|who|reset|hint|solution|progress|help)\b/,
    /** Those that a SYCL cell can hold. */
    mark: /^%(trace|step|profile|expect)\b/,
    /** Those that take `-D`. */
    building: anyOf("%launch %time %trace %step %profile"),
    /** These count only before `=`. */
    option: anyOf("global local check group item min max"),
    keyword: anyOf("as within overwrite"),
    builtIn: anyOf(
      `fill random load local sizeof sum len cols rows layers clamp abs
     (f?(min|max)|fmod|pow|hypot|atan2|r?sqrt|cbrt|fabs|floor|ceil|round|trunc|exp2?|log(2|10)?)f?
     (a?(sin|cos|tan)|(sin|cos|tan)h)f?`
    )
  };

  // src/tokens.ts
  var NAME = /^[\p{L}_][\p{L}\p{N}_]*/u;
  var NUMBER = /^\.?\d(?:[eEpP][+-]|'?\w|\.(?!\.))*/;
  var QUOTED = /^(?:"(?:\\.|[^"])*"?|'(?:\\.|[^'])*'?)/;
  function parser(kind) {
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
        indentOnInput: /^\s*\}$/
      }
    };
  }
  function endsInDirective(kind, lines) {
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
  function startState() {
    return {
      line: "code",
      open: null,
      previous: "",
      midLine: false,
      depth: 0,
      directiveDepth: 0,
      directive: "",
      tokens: 0
    };
  }
  function token(kind, stream, state) {
    if (stream.sol()) beginLine(state);
    if (!state.open) {
      if (stream.eat(/\s/)) return "plain";
      if (stream.match(/^\/\/.*/)) return "comment";
      if (stream.match("/*")) state.open = { style: "comment", until: "*/" };
      const raw = !state.open && kind === "sycl" && stream.match(/^R"([^\s()\\]*)\(/);
      if (Array.isArray(raw)) state.open = { style: "string", until: `)${raw[1]}"` };
    }
    if (state.open) {
      const { style: style2, until } = state.open;
      if (stream.skipTo(until) && stream.match(until)) state.open = null;
      else stream.skipToEnd();
      return style2;
    }
    const style = !state.midLine && opener(kind, stream, state) || inner(kind, stream, state);
    state.previous = stream.current();
    state.midLine = true;
    return style;
  }
  function beginLine(state) {
    state.midLine = false;
    const goesOn = state.line === "directive" ? state.depth > state.directiveDepth : state.previous === "\\";
    if (state.line !== "code" && !goesOn) {
      state.line = "code";
      state.previous = ";";
    }
  }
  function opener(kind, stream, state) {
    if (state.previous === "" && kind !== "directives" && stream.match(`%%${kind}`)) {
      state.line = "magic";
      return "directive";
    }
    if (stream.match(/^#\s*\w*/)) {
      state.line = "preprocessor";
      return "meta";
    }
    const between = state.line === "directive" || /^[;{}]$/.test(state.previous);
    const allowed = kind === "sycl" ? stream.match(DIRECTIVE.mark, false) : kind === "directives" || between;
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
  function inner(kind, stream, state) {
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
  function word(words, stream, state) {
    const name = stream.current();
    if (words.keyword.test(name)) return "keyword";
    if (words.builtIn.test(name) && stream.match(/^\s*(<[^<>()]*>)?\(/, false)) {
      return "variableName.standard";
    }
    if (words.type.test(name) && state.previous !== ".") return "dataType";
    return words.constant.test(name) ? "propertyName" : "plain";
  }
  function directiveSign(stream, state) {
    if (stream.match("..")) return "operator";
    const isApart = /\s/.test(stream.string.charAt(stream.pos - 1));
    const outermost = state.depth === state.directiveDepth;
    const builds = DIRECTIVE.building.test(state.directive);
    if (builds && outermost && isApart && stream.match(/^-D(?=\s*[A-Za-z_]|\s*$)/)) return "keyword";
    const isPercentage = state.directive === "%expect" && /^\.?\d/.test(state.previous);
    return isPercentage && stream.match(/^%(?=\s*($|\/[/*]))/) ? "number" : null;
  }
  function directiveWord(stream, state) {
    const name = stream.current();
    const outermost = state.depth === state.directiveDepth;
    if (state.previous === ".") return "plain";
    if (name === "profile" && stream.match(/^\s*\.(?!\.)/, false)) return "variableName.standard";
    if (name === "printed" && state.previous === "%expect" && stream.match(/^\s*==\s*\{\s*["}]/, false)) {
      return "variableName.standard";
    }
    if (state.directive === "%for" && state.tokens === 2 && name === "in") return "keyword";
    const isOption = outermost && stream.match(/^\s*=(?!=)/, false);
    if (state.tokens > 1 || isOption && DIRECTIVE.mark.test(state.directive)) {
      if (isOption && DIRECTIVE.option.test(name) && state.previous !== "-D") return "keyword";
      if (outermost && DIRECTIVE.keyword.test(name)) return "keyword";
      if (state.previous === "as" || state.previous === "=" && /^(on|off)$/.test(name)) {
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

  // src/completion.ts
  function createCompletion(host) {
    const ownWords = /* @__PURE__ */ new WeakMap();
    function isInDirective({ state }) {
      const kind = kindOf(state.doc.iterLines());
      const lines = state.sliceDoc(0, state.selection.main.head).split("\n");
      const streams = lines.map((line) => new host.language.StringStream(line, state.tabSize, 1));
      return kind !== "rust" && endsInDirective(kind, streams);
    }
    return (editor, on) => {
      const all = ownWords.get(editor) ?? editor.getTokens.bind(editor);
      ownWords.set(editor, all);
      editor.getTokens = () => on && isInDirective(editor.editor) ? [] : all();
    };
  }

  // src/highlighter.ts
  function createHighlighter(host) {
    const { Compartment, EditorState, StateEffect } = host.state;
    const languages = createLanguages(host);
    const languageOf = (text) => languages[kindOf(text.iterLines())];
    const language = new Compartment();
    const followFirstLine = EditorState.transactionExtender.of((change) => {
      const wanted = change.docChanged && languageOf(change.newDoc);
      if (!wanted || wanted === language.get(change.startState)) return null;
      return { effects: language.reconfigure(wanted) };
    });
    const whole = new Compartment();
    return (view, on) => {
      if (on === (language.get(view.state) !== void 0)) return;
      const content = on ? [language.of(languageOf(view.state.doc)), followFirstLine] : [];
      const isNew = whole.get(view.state) === void 0;
      view.dispatch({
        effects: isNew ? StateEffect.appendConfig.of(whole.of(content)) : whole.reconfigure(content)
      });
    };
  }
  function createLanguages(host) {
    const { HighlightStyle, StreamLanguage, syntaxHighlighting } = host.language;
    const { Tag } = host.highlight;
    const tokenTable = { dataType: Tag.define(), directive: Tag.define(), plain: Tag.define() };
    const colours = syntaxHighlighting(
      HighlightStyle.define([
        { tag: tokenTable.dataType, color: "var(--jp-mirror-editor-attribute-color)" },
        {
          tag: tokenTable.directive,
          color: "var(--jp-mirror-editor-string-2-color)",
          fontWeight: "bold"
        }
      ])
    );
    const above = (kind) => [
      host.state.Prec.highest(StreamLanguage.define({ ...parser(kind), tokenTable })),
      colours
    ];
    return { opencl: above("opencl"), sycl: above("sycl"), directives: above("directives"), rust: [] };
  }

  // src/plugin.ts
  var NAME2 = "clbook-editor";
  function createPlugin(host) {
    return {
      id: `${NAME2}:highlighting`,
      description: "Highlights OpenCL cells, SYCL cells and directives in clbook's notebooks.",
      autoStart: true,
      requires: [host.notebook.INotebookTracker],
      activate(_application, notebooks) {
        const [highlight, complete] = [createHighlighter(host), createCompletion(host)];
        const adapt = (editor, isOurs) => {
          highlight(editor.editor, isOurs);
          complete(editor, isOurs);
        };
        notebooks.forEach((panel) => void follow(panel, adapt));
        notebooks.widgetAdded.connect((_, panel) => void follow(panel, adapt));
      }
    };
  }
  async function follow(panel, adapt) {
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

  // src/entry.ts
  var shared;
  (window._JUPYTERLAB ??= {})[NAME2] = {
    init(scope) {
      shared = scope;
    },
    async get() {
      const plugin = createPlugin(await loadHost(shared));
      return () => ({ __esModule: true, default: plugin });
    }
  };
})();
