/** What the call panel says of a call's place among the others: its links, its failure and the sources of its arguments. */
import { append, groupBy } from "../../base/collections.ts";
import { figure, labelOf, shown } from "../../base/text.ts";
import { type RunCall, textsIn } from "../../behaviour/run.ts";
import { argumentsOf } from "../../behaviour/why/arguments.ts";
import type { PageCall, PageLink } from "./data.ts";

/** Of one kind of link, and of the paths beside one. */
const [MAX_LINKS, MAX_PATHS] = [20, 8];

const ROLES = new Map<unknown, string>([
  ["origin", "origin: it began in this call"],
  ["propagated", "passed up from a call inside it"],
  ["recovered", "recovered: the work went on"],
]);

export const OWNER_WORDS = { agent: "delegated by", other: "made by" };

const SOURCES = { user: "from the user", nowhere: "from nowhere", unknown: "cannot be traced" };

function pathsText(paths: string[]): string {
  const named = paths.slice(0, MAX_PATHS).map((path) => (path === "." ? "the input" : shown(path)));
  return `${named.join(", ")}${paths.length > MAX_PATHS ? ` and ${figure(paths.length - MAX_PATHS)} more` : ""}`;
}

function link(words: string, other: RunCall, note?: string): PageLink {
  return { words, id: labelOf(other.node.id), name: shown(other.name), note };
}

/** `hosts` gives the tool call that ran each agent call. The calls must have their lineage and failure roles. */
export function linksOf(calls: RunCall[], hosts: Map<RunCall, RunCall>): Map<RunCall, PageLink[]> {
  const [own, back] = [new Map<RunCall, PageLink[]>(), new Map<RunCall, PageLink[]>()];
  for (const call of calls) {
    const both = (words: string, other: RunCall, wordsBack: string, note?: string): void => {
      append(own, call, link(words, other, note));
      append(back, other, link(wordsBack, call, note));
    };
    const { kind, owner, requestedBy, takesOverFrom, derivedFrom = [], causedBy = [], sawResultOf = [] } = call;
    if (owner) append(own, call, link(OWNER_WORDS[kind === "agent" ? "agent" : "other"], owner));
    if (requestedBy) append(own, call, link("asked for by", requestedBy));
    const host = kind === "agent" ? (call.ranIn ?? hosts.get(call)) : undefined;
    if (host?.kind === "tool") both("ran in", host, "ran agent", call.ranIn ? undefined : "inferred");
    for (const { sender, stated } of takesOverFrom)
      append(own, call, { ...link("takes over from", sender, stated ? undefined : "inferred"), handoff: true });
    for (const cause of causedBy) both("caused by", cause, "passed up by");
    for (const { source, paths } of derivedFrom) both("arguments from", source, "result used by", pathsText(paths));
    for (const tool of sawResultOf) both("first saw result of", tool, "result first seen by");
  }
  const limited = (links: PageLink[]): PageLink[] => {
    if (links.length <= MAX_LINKS) return links;
    const rest = { words: links[0]?.words ?? "", name: `and ${figure(links.length - MAX_LINKS)} more` };
    return [...links.slice(0, MAX_LINKS), rest];
  };
  const allOf = (call: RunCall): PageLink[] => [...(own.get(call) ?? []), ...(back.get(call) ?? [])];
  return new Map(
    calls.map((call) => [call, [...groupBy(allOf(call), ({ words }) => words).values()].flatMap(limited)]),
  );
}

export function failureOf({ node }: RunCall): string | undefined {
  return ROLES.get(node.failureRole);
}

/** The arguments that came from no call, and so have no link. */
export function sourceFacts(call: RunCall): PageCall["facts"] {
  const { argumentsFromUser, unsourcedArguments, untracedArguments } = call.node;
  if (textsIn(argumentsFromUser ?? unsourcedArguments ?? untracedArguments).length === 0) return [];
  const bySource = groupBy(argumentsOf(call, false).arguments, ({ source }) =>
    source === "result" ? undefined : source,
  );
  return [...bySource].map(([source, alike]) => [
    SOURCES[source],
    `${pathsText(alike.map(({ path }) => path))}${alike[0]?.reason ? ` (${alike[0].reason})` : ""}`,
  ]);
}
