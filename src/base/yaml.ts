import { causeOf, InputError } from "./errors.ts";
import { readAll, type Source } from "./source.ts";

export interface YamlFile {
  value: unknown;
  /** The line of the value at a path, or of the nearest one around it. */
  lineOf(path: PropertyKey[]): number | undefined;
}

export async function readYaml(source: Source, { mayBeEmpty = false } = {}): Promise<YamlFile> {
  const { file } = source;
  const { LineCounter, isNode, isMap, isScalar, parseDocument, visit } = await import("yaml");
  const lines = new LineCounter();
  const document = parseDocument((await readAll(source)).toString().replace(/\r(?!\n)/g, "\n"), {
    lineCounter: lines,
    prettyErrors: false,
    stringKeys: true,
  });
  const [error] = document.errors;
  const problem = error?.code === "MULTIPLE_DOCS" ? "a second document begins here" : error?.message;
  if (error) throw new InputError(`not valid YAML: ${problem}`, { file, line: lines.linePos(error.pos[0]).line });
  if (document.contents === null && !mayBeEmpty) throw new InputError("the file is empty", { file });

  visit(document, {
    Alias(_, alias) {
      if (alias.resolve(document)) return;
      const line = lines.linePos(alias.range?.[0] ?? 0).line;
      throw new InputError("not valid YAML: a value that starts with * must be in quotes", { file, line });
    },
  });

  const lineOf = (path: PropertyKey[]): number | undefined => {
    const holder = document.getIn(path.slice(0, -1), true);
    const key = isMap(holder)
      ? holder.items.find((pair) => isScalar(pair.key) && pair.key.value === path.at(-1))?.key
      : undefined;
    const node = key ?? document.getIn(path, true);
    if (isNode(node) && node.range) return lines.linePos(node.range[0]).line;
    return path.length > 0 ? lineOf(path.slice(0, -1)) : undefined;
  };
  try {
    return { value: document.toJS(), lineOf };
  } catch (cause) {
    throw new InputError(`not valid YAML: ${causeOf(cause)}`, { file });
  }
}
