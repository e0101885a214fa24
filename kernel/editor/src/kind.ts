// What a cell holds. kernel/language/src/cell.rs decides the same for the kernel.

export type Kind = "opencl" | "sycl" | "directives" | "rust";

export function kindOf(lines: Iterable<string>): Kind {
  let first = true;
  let inComment = false;
  for (const line of lines) {
    let rest = line.trim();
    if (rest === "") continue;
    const magic = first && /^%%(opencl|sycl)(\s|$)/.exec(rest);
    if (magic) return magic[1] === "sycl" ? "sycl" : "opencl";
    first = false;
    // Comments may stand above a cell's first directive.
    while (rest !== "" && (inComment || rest.startsWith("/*"))) {
      const end = rest.indexOf("*/", inComment ? 0 : 2);
      inComment = end < 0;
      rest = inComment ? "" : rest.slice(end + 2).trimStart();
    }
    if (rest !== "" && !rest.startsWith("//")) return rest.startsWith("%") ? "directives" : "rust";
  }
  return "rust";
}
