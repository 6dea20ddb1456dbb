import { groupBy, maxBy } from "../../base/collections.ts";
import { counted, figure, quoted, shown } from "../../base/text.ts";
import { costText, isComplete, totalCost } from "../../behaviour/cost/index.ts";
import { type RunCall, secondsOf } from "../../behaviour/run.ts";
import { isAction } from "../../behaviour/stages.ts";
import { tokenTotals } from "../../behaviour/totals.ts";
import { type NameTest, nameTest } from "./names.ts";
import { broken, isNamed, keptUnless, type Rule, type Standing, type Subject, unless } from "./rule.ts";
import type { Limits, SessionRules } from "./schema.ts";

type Limit = (subject: Subject, most: number) => Standing;

/** Points at the first call past the limit. */
function atMost(most: number, calls: RunCall[], noun: string, unknown?: string, of = ""): Standing {
  return calls.length > most ? broken(counted(calls.length, noun) + of, calls[most]) : keptUnless(unknown);
}

/** Why the tool calls may pass a limit that the recorded ones keep. A response that is not recorded may ask for any number. */
function mayExceed(subject: Subject, recorded: number, most: number, test?: NameTest): string | undefined {
  const unseen = subject.unseenTools(test);
  const couldExceed = recorded + unseen.length > most || unseen.some(({ tool }) => tool === undefined);
  return (couldExceed ? unseen[0]?.reason : undefined) ?? subject.hidden("calls");
}

const LIMITS: Record<keyof Limits, Limit> = {
  repeats(subject, most) {
    const byName = groupBy(subject.calls("tool"), ({ name }) => name);
    const calls = maxBy(byName.values(), ({ length }) => length) ?? [];
    const unseen = [...groupBy(subject.unseenTools(), ({ tool }) => tool ?? "")];
    const [, [open] = []] =
      unseen.find(([tool, own]) => tool === "" || (byName.get(tool)?.length ?? 0) + own.length > most) ?? [];
    return atMost(most, calls, "call", open?.reason ?? subject.hidden("calls"), ` of ${quoted(calls[0]?.name)}`);
  },
  turns: (subject, most) => atMost(most, subject.calls("model"), "turn", subject.blindTo("model")),
  toolCalls: (subject, most) =>
    atMost(most, subject.calls("tool"), "tool call", mayExceed(subject, subject.calls("tool").length, most)),
  tokens(subject, most) {
    const { total, measuredCalls, unmeasuredCalls } = tokenTotals(subject.session.calls);
    if (total > most) return broken(counted(total, "token"));
    if (measuredCalls === 0) return keptUnless("no usage is recorded");
    return keptUnless(
      unmeasuredCalls > 0 ? `usage is missing for ${counted(unmeasuredCalls, "model call")}` : subject.hidden("calls"),
    );
  },
  cost(subject, most) {
    const total = totalCost(subject.session.calls, subject.pricing);
    if ((total.dollars ?? 0) > most) return broken(`it cost ${costText(total)}`);
    const isKnown = total.dollars !== null && isComplete(total);
    return keptUnless(isKnown ? subject.hidden("calls") : `the cost is ${costText(total)}`);
  },
  seconds(subject, most) {
    const seconds = secondsOf(subject.session);
    if (seconds === undefined) return keptUnless("no duration is recorded");
    return seconds > most ? broken(`it took ${seconds} seconds`) : keptUnless(subject.hidden("calls"));
  },
  failures(subject, most) {
    const { node, calls } = subject.session;
    const failed = calls.filter((call) => call.node.success === false);
    if (most === 0 && failed.length === 0 && node.success === false)
      return broken("the session failed outside any call");
    const recorded = calls.some((call) => call.node.success !== undefined || call.node.interrupted);
    return atMost(
      most,
      failed,
      "failed call",
      recorded ? subject.hidden("calls", "tool", "details") : "no outcome is recorded",
    );
  },
};

function repeatRule(section: string, name: string, most: number): Rule {
  const test = nameTest(name);
  const judge = (subject: Subject): Standing => {
    const calls = subject.session.calls.filter((call) => isAction(call) && isNamed(call, test));
    if (calls.length === 0 && most > 0)
      return unless(subject.blindTo("tool", test), { kind: "idle", reason: `${quoted(name)} was not called` });
    return atMost(most, calls, "call", mayExceed(subject, calls.length, most, test), ` of ${quoted(name)}`);
  };
  return { name: `${section}.repeats.${shown(name)}: ${figure(most)}`, isGoal: true, judge };
}

/** `section` is where the limits stand in the rules. */
export function rulesOfLimits(limits: Limits, section: string): Rule[] {
  return Object.entries(LIMITS).flatMap(([key, limit]) => {
    const most = limits[key as keyof Limits];
    if (typeof most === "object") return Object.entries(most).map(([name, own]) => repeatRule(section, name, own));
    return most === undefined
      ? []
      : { name: `${section}.${key}: ${most}`, isGoal: true, judge: (subject: Subject) => limit(subject, most) };
  });
}

export function limitRules({ limits = {} }: SessionRules): Rule[] {
  return rulesOfLimits(limits, "limits");
}
