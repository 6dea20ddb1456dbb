/** Proposes handlers for spans that no row reads, from their names and attribute keys. It never shows a value. */
import { compareText, ensure } from "../base/collections.ts";
import type { Span } from "../spans/span.ts";
import type { RecordKind } from "./handlers/handler.ts";
import { isIdentifier, safeSpanName } from "./safe-names.ts";

const [MAX_NAMES, MAX_KEYS, MAX_ROWS] = [200, 40, 8];

const KINDS: [RecordKind, RegExp][] = [
  ["llm", /llm|model|chat|complet|token|inference/i],
  ["tool", /tool|function|action/i],
  ["agent", /agent|assistant|run\b/i],
];

const FIELDS: [field: string, key: RegExp, only?: RecordKind][] = [
  ["name", /model(.?(name|id))?$/i, "llm"],
  ["inputTokens", /(\bin|input|prompt).?tokens?$|tokens?.(in|input|prompt)$|\.in$/i, "llm"],
  ["outputTokens", /(\bout|output|completion).?tokens?$|tokens?.(out|output|completion)$|\.out$/i, "llm"],
  ["name", /(tool|function)(.?name)?$/i, "tool"],
  ["name", /agent(.?name)?$/i, "agent"],
  ["input", /(input|prompt|args|arguments|query)$/i],
  ["output", /(output|response|result|answer)$/i],
];

/** Notes the first spans that it is given. */
export class Proposal {
  private readonly keysByMatch = new Map<string, Set<string>>();
  private spans = 0;

  add({ name, attributes }: Span): void {
    if (this.spans++ > 10_000 || this.keysByMatch.size >= MAX_NAMES) return;
    const [prefix = ""] = isIdentifier(name) ? [name] : safeSpanName(name).split("…");
    if (prefix === "") return;
    const match = `${prefix === name ? "name" : "prefix"}: ${JSON.stringify(prefix)}`;
    const keys = ensure(this.keysByMatch, match, () => new Set<string>());
    for (const key in attributes) if (keys.size < MAX_KEYS && isIdentifier(key)) keys.add(key);
  }

  /** Lines of YAML. Spans that suggest no kind are listed last, as skipped. */
  lines(): string[] {
    const rows = [...this.keysByMatch].map(([match, set]) => {
      const keys = [...set].sort();
      const kindIn = (text: string): RecordKind | undefined => KINDS.find(([, words]) => words.test(text))?.[0];
      return { match, keys, kind: kindIn(match.replace(/^\w+/, "")) ?? kindIn(keys.join(" ")) };
    });
    rows.sort((a, b) => Number(!a.kind) - Number(!b.kind) || compareText(a.match, b.match));
    const lines = rows.slice(0, MAX_ROWS).flatMap(({ match, keys, kind }) => {
      const fields = FIELDS.flatMap(([field, pattern, only = kind]) => {
        const key = kind && only === kind ? keys.find((each) => pattern.test(each)) : undefined;
        return key ? { field, key } : [];
      });
      const others = keys.filter((key) => !fields.some((each) => each.key === key));
      const pairs = fields.map(({ field, key }) => `${field}: ${key}`);
      return [
        `  - match: { ${match} }`,
        `    kind: ${kind ?? "skip # or agent, llm, tool"}`,
        ...(pairs.length > 0 ? [`    fields: { ${pairs.join(", ")} }`] : []),
        ...(others.length > 0 ? [`    # other attributes: ${others.slice(0, 10).join(", ")}`] : []),
      ];
    });
    return lines.length > 0 ? ["handlers:", ...lines] : [];
  }
}
