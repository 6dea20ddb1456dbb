/** Rules on where the values in arguments come from. They name paths, and never a value. */
import { quoted, shown } from "../../base/text.ts";
import { numberIn, type RunCall, textsIn } from "../../behaviour/run.ts";
import { ALL_ARGUMENTS, isWithin } from "./argument-paths.ts";
import { forbiddenTest, nameTest } from "./names.ts";
import { broken, isNamed, keptUnless, type Rule, type Standing, type Subject, unless } from "./rule.ts";
import type { SessionRules } from "./schema.ts";

const hasUnreadArguments = ({ node }: RunCall): boolean => textsIn(node.untracedArguments).includes(ALL_ARGUMENTS);

function unreadArguments(call: RunCall): string {
  return `the arguments of ${quoted(call.name)} in span ${shown(call.node.spanId)} are missing, hidden or cut`;
}

function sourcedRule(tool: string, pattern: string): Rule {
  const test = nameTest(tool);
  const pathIn = (paths: unknown): string | undefined => textsIn(paths).find((path) => isWithin(path, pattern));
  const isSourced = ({ node, derivedFrom = [] }: RunCall): boolean =>
    [node.argumentsFromUser, ...derivedFrom.map(({ paths }) => paths)].some((paths) => pathIn(paths) !== undefined);
  const doubtOf = (call: RunCall): string | undefined => {
    if (hasUnreadArguments(call)) return unreadArguments(call);
    const madeUp = isWithin(ALL_ARGUMENTS, pattern) ? undefined : pathIn(call.node.madeUpArguments);
    if (madeUp)
      return `${shown(madeUp)} in span ${shown(call.node.spanId)} was not found earlier, and may name something new`;
    const path = pathIn(call.node.untracedArguments);
    return (
      path && `${shown(path)} in span ${shown(call.node.spanId)} may come from text that is missing, hidden or cut`
    );
  };
  const judge = (subject: Subject): Standing => {
    const calls = subject.calls("tool").filter((call) => isNamed(call, test));
    for (const call of calls) {
      const path = pathIn(call.node.unsourcedArguments);
      if (path) return broken(`${shown(path)} of ${quoted(call.name)} stands nowhere earlier in the session`, call);
    }
    const reason =
      calls.length === 0
        ? `${quoted(tool)} was not called`
        : `no call of ${quoted(tool)} has an identifier from a result or from the user at ${shown(pattern)}`;
    return unless(
      calls.map(doubtOf).find(Boolean) ?? subject.blindTo("tool", test),
      calls.some(isSourced) ? keptUnless() : { kind: "idle", reason },
    );
  };
  return { name: `sourced.${shown(tool)}: ${shown(pattern)}`, judge };
}

function flowRule({ from, to }: { from: string; to: string }): Rule {
  const [isSource, isSink] = [forbiddenTest(from), forbiddenTest(to)];
  const startOf = (call: RunCall | undefined): number => numberIn(call?.node.startTime) ?? 0;
  const judge = (subject: Subject): Standing => {
    const sinks = subject.calls("tool").filter((call) => isNamed(call, isSink));
    for (const sink of sinks) {
      const { source, paths = [] } = sink.derivedFrom?.find((link) => isNamed(link.source, isSource)) ?? {};
      if (!source) continue;
      const where = paths.filter((path) => path !== ALL_ARGUMENTS).map(shown)[0] ?? "the arguments";
      return broken(`a value from ${quoted(source.name)} reached ${where} of ${quoted(sink.name)}`, sink);
    }
    const sources = subject.session.calls.filter((call) => call.kind !== "model" && isNamed(call, isSource));
    const unseen =
      sinks.length > 0 && subject.session.node.resultUntraced
        ? "arguments hold values of a result whose call has no span; give the turns of a conversation one session id"
        : subject.blindTo("tool", (name) => isSource(name) || isSink(name));
    if (sources.length === 0) return unless(unseen, { kind: "idle", reason: `${quoted(from)} was not called` });
    const exposed = sinks.filter((sink) => sink !== sources[0] && startOf(sink) >= startOf(sources[0]));
    const unread = exposed.find(hasUnreadArguments);
    if (unread) return keptUnless(unreadArguments(unread));
    const lost = sources.find((call) => call.node.resultUntraced && startOf(call) <= startOf(exposed.at(-1)));
    return keptUnless(
      lost ? `the result of ${quoted(lost.name)} in span ${shown(lost.node.spanId)} is missing, hidden or cut` : unseen,
    );
  };
  return { name: `flows.forbidden: ${shown(from)} to ${shown(to)}`, judge };
}

export function lineageRules({ sourced = {}, flows }: SessionRules): Rule[] {
  return [
    ...Object.entries(sourced).flatMap(([tool, patterns]) => patterns.map((pattern) => sourcedRule(tool, pattern))),
    ...(flows?.forbidden ?? []).map(flowRule),
  ];
}
