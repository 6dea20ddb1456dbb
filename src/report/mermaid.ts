import { ensure } from "../base/collections.ts";
import { figure, shown } from "../base/text.ts";
import { checkedSessions } from "../behaviour/read-sessions.ts";
import { inferredText, LINK_TARGETS, type Link, topology } from "../behaviour/topology.ts";
import type { AnyKg } from "../graph/types.ts";

export interface DrawnLink extends Link {
  count?: number;
  /** How many of these handoffs no span states, or whether that holds for all. */
  inferred?: number | boolean;
  change?: "added" | "removed";
}

const SHAPES = { agent: ['["', '"]'], tool: ['(["', '"])'], model: ['{{"', '"}}'] };
/** What stands on a link in a picture, where its ends do not say it. */
export const LINK_WORDS = { delegates: "delegates", hands_off: "hands off", calls_tool: "", calls_model: "" };
const ARROWS = { added: "==>", removed: "-.->" };
const COLOURS = { added: "#1a7f37", removed: "#cf222e" };

/** All but letters, digits and plain separators become Mermaid's entity codes. */
function label(name: string): string {
  return (
    shown(name).replace(
      /[^\p{L}\p{N} ._-]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu,
      (char) => `#${char.codePointAt(0)};`,
    ) || " "
  );
}

/** A flowchart of agents (boxes), tools (rounded) and models (six-sided). `alone` are drawn even without a link. */
export function flowchart(links: DrawnLink[], alone: [kind: keyof typeof SHAPES, name: string][] = []): string {
  const nodes: string[] = [];
  const ids = new Map<string, string>();
  const node = (kind: keyof typeof SHAPES, name: string): string =>
    ensure(ids, `${kind} ${name}`, () => {
      const id = `n${nodes.length}`;
      nodes.push(id + SHAPES[kind].join(label(name)));
      return id;
    });
  const edges = links.map(({ kind, from, to, count, inferred, change }) => {
    const notes = [inferredText({ count, inferred: inferred === true ? (count ?? 1) : Number(inferred ?? 0) }), change]
      .filter(Boolean)
      .join(", ");
    const words = [LINK_WORDS[kind], count && `×${figure(count)}`, notes && `(${notes})`].filter(Boolean).join(" ");
    return `${node("agent", from)} ${change ? ARROWS[change] : "-->"}${words && `|"${words}"|`} ${node(LINK_TARGETS[kind], to)}`;
  });
  for (const [kind, name] of alone) node(kind, name);
  const styles = links.flatMap(({ change }, at) => (change ? `linkStyle ${at} stroke:${COLOURS[change]}` : []));
  return `flowchart LR\n${[...nodes, ...edges, ...styles].map((line) => `  ${line}\n`).join("")}`;
}

/** The topology of a graph as a Mermaid flowchart, with the number of calls on each link. */
export function toMermaid(kg: AnyKg): string {
  const calls = checkedSessions(kg, "toMermaid").flatMap((session) => session.calls);
  return flowchart(
    topology(calls),
    calls.flatMap(({ kind, name }) => (kind === "processing" ? [] : [[kind, name]])),
  );
}
