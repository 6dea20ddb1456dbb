/** Where the arguments of a call came from. The session's lineage must have been traced. */
import { compareNatural, groupBy } from "../../base/collections.ts";
import { ALL_ARGUMENTS, argumentsIn } from "../lineage/arguments.ts";
import { CONTENT, requestedArguments } from "../lineage/texts.ts";
import { type RunCall, textsIn } from "../run.ts";
import { type WhyArgument, type WhyArguments, whyCall } from "./result.ts";

function untracedReason({ node, input }: RunCall, path: string): string {
  if (node.inputIncomplete) return "the arguments are hidden or cut";
  if (path === ALL_ARGUMENTS && input === undefined) return "the text of the arguments is not recorded here";
  return "earlier text of the session is missing, hidden or cut";
}

/** By path. One that masks a key may stand for several values, and then has none. */
function valuesOf(call: RunCall): Map<string, string | undefined> {
  const text = call.input ?? requestedArguments(CONTENT)(call);
  const byPath = groupBy(text === undefined ? [] : argumentsIn(text).all, ({ path }) => path);
  return new Map(Array.from(byPath, ([path, all]) => [path, all.length === 1 ? all[0]?.value : undefined]));
}

export function argumentsOf(call: RunCall, withContent: boolean): WhyArguments {
  const { node, derivedFrom = [] } = call;
  const values = withContent ? valuesOf(call) : undefined;
  const all: WhyArgument[] = [
    ...textsIn(node.unsourcedArguments).map((path): WhyArgument => ({ path, source: "nowhere" })),
    ...derivedFrom
      .flatMap(({ source, paths }) =>
        paths.map((path): WhyArgument => ({ path, source: "result", from: whyCall(source) })),
      )
      .sort((a, b) => compareNatural(a.path, b.path)),
    ...textsIn(node.argumentsFromUser).map((path): WhyArgument => ({ path, source: "user" })),
    ...textsIn(node.untracedArguments).map(
      (path): WhyArgument => ({ path, source: "unknown", reason: untracedReason(call, path) }),
    ),
  ];
  return { call: whyCall(call), arguments: all.map((each) => ({ ...each, value: values?.get(each.path) })) };
}

/** A tool call, the tool calls that its arguments came from, and so on, nearest first. */
export function ancestorsOf(start: RunCall): RunCall[] {
  const found = new Set(start.kind === "tool" ? [start] : []);
  for (const call of found)
    for (const { source } of call.derivedFrom ?? []) if (source.kind === "tool") found.add(source);
  return [...found];
}
