import { StringStream } from "@codemirror/language";
import assert from "node:assert/strict";
import { test } from "node:test";
import { kindOf, type Kind } from "../src/kind";
import { parser, type Style } from "../src/tokens";

function tokens(cell: string): [string, string | null][] {
  const lines = cell.split("\n");
  const kind = kindOf(lines);
  assert(kind !== "rust");
  const language = parser(kind);
  const state = language.startState?.(4);
  assert(state);
  return lines.flatMap((line) => {
    const found: [string, string | null][] = [];
    for (const stream = new StringStream(line, 4, 4); !stream.eol(); stream.start = stream.pos) {
      const style = language.token(stream, state);
      assert(stream.pos > stream.start, `stuck in ${JSON.stringify(cell)}`);
      found.push([stream.current(), style]);
    }
    return found;
  });
}

/** The cell's tokens of one style, joined by spaces. */
function styled(cell: string, style: Style): string {
  return tokens(cell)
    .flatMap(([text, found]) => (found === style ? [text] : []))
    .join(" ");
}

await test("`printed` is a word of its own only before a list of lines", () => {
  assert.equal(styled('%%sycl\n%expect printed == {"a"}', "variableName.standard"), "printed");
  assert.equal(styled("%expect printed == {1}", "variableName.standard"), "");
});

await test("the first line decides the kind", () => {
  const cases: [string, Kind][] = [
    ["%%opencl", "opencl"],
    ["\uFEFF\n \t\r\n  %%opencl\t--header a.h\r\n", "opencl"],
    ["%%sycl -O2\nint main() {}", "sycl"],
    ["%%openclx", "directives"],
    ["// a\n/*/ b\n\nc */ /* d */ %who", "directives"],
    ["// a\n%%opencl", "directives"],
    ["/* %who */ let a = 7\n% 2;", "rust"],
    ["", "rust"],
  ];
  for (const [cell, kind] of cases) assert.equal(kindOf(cell.split("\n")), kind, cell);
});

await test("a profile is a directive, in a SYCL cell too", () => {
  const cell = "%profile k(a) global=8 -D N=2\n%expect profile.flops > profile";
  assert.equal(styled(cell, "keyword"), "global -D");
  assert.equal(styled(cell, "variableName.standard"), "profile");
  const sycl = "%%sycl\nif (a)\n%profile check=on\nf(b\n%profiles);\n%trace group=1\n%step item=2\nreturn;";
  assert.equal(styled(sycl, "directive"), "%%sycl %profile %trace %step");
  assert.equal(styled(sycl, "keyword"), "if check group item return");
});

await test("a remainder, a comment and a SYCL cell's `%who` are no directive", () => {
  const cell = "%%opencl\n%who\nint a = 7\n%n;\n/*\n%show a\n*/\n#define N 4\n  %show b";
  assert.equal(styled(cell, "directive"), "%%opencl %who %show");
  assert.equal(styled("%%sycl\nint a;\n%who", "directive"), "%%sycl");
});

await test("a directive goes on until its brackets close or another begins", () => {
  const cell = "%%opencl\n%launch k(a,\n local(4)) global=8\nlocal int b;\n%show c[\n%who\nreturn";
  assert.equal(styled(cell, "variableName.standard"), "local");
  assert.equal(styled(cell, "keyword"), "global local return");
  assert.equal(styled(cell, "directive"), "%%opencl %launch %show %who");
});

await test("loops, expressions and their options", () => {
  const cell = `%let N = 7 %n
%for in in 0..N
%time k(in, NULL, N -D) global=(N, N) -D min=2 -DT=float
%show a as animation min=min(a) max=1.5
%end
%expect sum(a) == sqrt(N % 4) within 0.1% // close
%save a "a.npy" overwrite`;
  assert.equal(styled(cell, "directive"), "%let %for %time %show %end %expect %save");
  assert.equal(styled(cell, "keyword"), "in global -D -D as min max within overwrite");
  assert.equal(styled(cell, "variableName.standard"), "min sum sqrt");
  assert.equal(styled(cell, "propertyName"), "NULL animation");
  assert.equal(styled(cell, "number"), "7 0 2 1.5 4 0.1 %");
  assert.equal(styled("%for t in 1..8", "operator"), "..");
  assert.equal(styled("%let a = (7\n%n) % sum(b)\n%show a[\n%end", "directive"), "%let %show %end");
  assert.equal(styled("%let a = 7 % sum(b) -D", "variableName.standard"), "sum");
});

await test("a built-in's name is plain unless it is called", () => {
  const cell = "%%opencl\nfloat length = step (1, convert_int4_sat_rte(v).x) + min;";
  assert.equal(styled(cell, "variableName.standard"), "step convert_int4_sat_rte");
  assert.equal(styled("%launch fill(a) global=1", "variableName.standard"), "");
});

await test("C++ has raw strings and digit separators", () => {
  const cell = `%%sycl\n#include <a/b.hpp>\nf(R"x(a)"\nint)x", 1'000, '"', "\\"//");`;
  assert.equal(styled(cell, "string"), `<a/b.hpp> R"x(a)" int)x" '"' "\\"//"`);
  assert.equal(styled(cell, "number"), "1'000");
});

await test("any text is split into styled tokens that join up again", () => {
  const pieces = [
    ..."%#\\\"'(){}[]<>=.;/* \t\n\r\u2028é𝑥🙂",
    ...["%show", "%%opencl", "/*", "*/", "//", 'R"(', "#include", "1e-", "local", "..", " -D", "\uD800"],
  ];
  let seed = 1;
  const below = (limit: number) => (seed = (seed * 48271) % 0x7fffffff) % limit;
  for (let round = 0; round < 3000; round++) {
    const rest = Array.from({ length: below(30) }, () => pieces[below(pieces.length)]);
    const cell = ["%%opencl ", "%%sycl\n", "%"][below(3)] + rest.join("");
    const found = tokens(cell);
    assert.equal(found.map(([text]) => text).join(""), cell.replaceAll("\n", ""));
    assert(found.every(([, style]) => style));
  }
});
