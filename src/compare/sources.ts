/** What a session's lineage says of its tool arguments. Only paths are kept, never values. */
import { compareText, ensure } from "../base/collections.ts";
import { traceLineage } from "../behaviour/lineage/index.ts";
import { type RunCall, type RunSession, textIn, textsIn } from "../behaviour/run.ts";
import { labelFor } from "./labels.ts";

export type Unsourced = [label: string, path: string, calls: number];

export interface Sources {
  /** The arguments whose identifiers stand nowhere earlier. Absent, and not empty, where no tool call could be traced. */
  unsourced?: Unsourced[];
  /** The labels of the tools that have calls which could not be traced. Only beside `unsourced`. */
  untraced?: string[];
}

export interface TracedSources extends Sources {
  /** By `sourceKey`: the span of the first such call. */
  spans?: Map<string, string | undefined>;
}

export function sourceKey(label = "", path = ""): string {
  return `${label}\0${path}`;
}

/** The session may belong to the caller's graph, which a comparison leaves as it is. */
function tracedCopy({ node, calls }: RunSession): RunSession {
  const copies = new Map(calls.map((call) => [call, { ...call, node: { ...call.node } }]));
  const copyOf = (call: RunCall | undefined): RunCall | undefined => call && copies.get(call);
  for (const copy of copies.values()) {
    copy.owner = copyOf(copy.owner);
    copy.requestedBy = copyOf(copy.requestedBy);
    copy.ranIn = copyOf(copy.ranIn);
    copy.takesOverFrom = copy.takesOverFrom.map(({ sender, stated }) => ({ sender: copyOf(sender) ?? sender, stated }));
  }
  const session = { node: { ...node }, calls: [...copies.values()] };
  traceLineage(session);
  return session;
}

/** Traces a session that has text and no lineage yet. */
export function sourcesOf(session: RunSession): TracedSources {
  if (!session.calls.some(({ kind }) => kind === "tool")) return {};
  const isTraced = session.node.lineageTraced === true;
  if (!isTraced && !session.calls.some(({ input, output }) => (input ?? output) !== undefined)) return {};
  const tools = (isTraced ? session : tracedCopy(session)).calls.filter(({ kind }) => kind === "tool");
  const [found, spans] = [new Map<string, Unsourced>(), new Map<string, string | undefined>()];
  const untraced = new Set<string>();
  for (const { name, node } of tools) {
    const label = labelFor("tool", name);
    if (textsIn(node.untracedArguments).length > 0) untraced.add(label);
    for (const path of textsIn(node.unsourcedArguments)) {
      const key = sourceKey(label, path);
      ensure(found, key, (): Unsourced => [label, path, 0])[2]++;
      if (!spans.has(key)) spans.set(key, textIn(node.spanId));
    }
  }
  if (found.size === 0 && tools.every(({ name }) => untraced.has(labelFor("tool", name)))) return {};
  return {
    unsourced: [...found].sort(([a], [b]) => compareText(a, b)).map(([, each]) => each),
    untraced: untraced.size > 0 ? [...untraced].sort() : undefined,
    spans,
  };
}
