/** Rules on what is called, in which order, and by whom. */
import { groupBy } from "../../base/collections.ts";
import { quoted, shown } from "../../base/text.ts";
import { isAnswerTool } from "../../behaviour/answer.ts";
import { isTransfer } from "../../behaviour/requests.ts";
import { namesOf, type RunCall, textsIn, UNNAMED } from "../../behaviour/run.ts";
import { isAction, type Stage, stagesOf } from "../../behaviour/stages.ts";
import { hasUnorderedAgents } from "../../behaviour/topology.ts";
import { anyTest, forbiddenTest, type NameTest, nameTest } from "./names.ts";
import { broken, isNamed, keptUnless, type Rule, type Standing, type Subject, unless } from "./rule.ts";
import type { Names, Presence, SessionRules } from "./schema.ts";

/** The name of a call that passes a test, and the call. A tool that became a handoff has no call of its own. */
function find(subject: Subject, kind: "tool" | "agent", test: NameTest): { name: string; call?: RunCall } | undefined {
  const call = subject.calls(kind).find((each) => isNamed(each, test));
  if (call || kind === "agent")
    return call && { name: test(call.name) ? call.name : (textsIn(call.node.otherNames).find(test) as string), call };
  const name = textsIn(subject.session.node.handoffTools).find(test);
  return name === undefined ? undefined : { name };
}

/** A tool that a model asked for and that needs no span: a transfer, or one that hands in the answer. */
function askedFor(subject: Subject, test: NameTest): { name: string; call: RunCall } | undefined {
  for (const call of subject.calls("model")) {
    const name = textsIn(call.node.requestedTools).find(test);
    if (name !== undefined) return { name, call };
  }
  return undefined;
}

/** How a session stands where a model asked for a tool that it must not call. A transfer was called if an agent took over. */
function requestStanding(subject: Subject, test: NameTest): Standing | undefined {
  const asked = askedFor(subject, test);
  if (!asked) return undefined;
  const tookOver =
    isTransfer(asked.name) &&
    subject.calls("agent").some(({ takesOverFrom }) => takesOverFrom.some(({ sender }) => sender === asked.call.owner));
  return tookOver
    ? broken(`tool ${quoted(asked.name)} was called`, asked.call)
    : keptUnless(`a model asked for tool ${quoted(asked.name)}, and no call of it is recorded`);
}

/** One handoff may be recorded under two names, such as `handoff_to_billing` and `transfer_to_billing`. */
function unlistedHandoff({ session }: Subject, isAllowed: NameTest): string | undefined {
  const byReceiver = groupBy(textsIn(session.node.handoffTools), (name) => name.replace(/^(handoff|transfer)_to_/, ""));
  return [...byReceiver.values()].find((names) => !names.some(isAllowed))?.at(-1);
}

function allowedRule(kind: "tool" | "agent", allowed: Names): Rule {
  const isAllowed = anyTest(allowed);
  const judge = (subject: Subject): Standing => {
    const strays = subject.calls(kind).filter((call) => !isNamed(call, isAllowed));
    const stray = strays.find(({ name }) => name !== UNNAMED);
    if (stray) return broken(`${kind} ${quoted(stray.name)} was called`, stray);
    const unnamed = strays[0] && `span ${shown(strays[0].node.spanId)} does not name its ${kind}`;
    if (kind === "agent") return keptUnless(unnamed ?? subject.blindTo(kind));
    const handoff = unlistedHandoff(subject, isAllowed);
    if (handoff !== undefined) return broken(`tool ${quoted(handoff)} was called`);
    const recorded = new Set([...subject.calls(kind).flatMap(namesOf), ...textsIn(subject.session.node.handoffTools)]);
    const needsNoSpan: NameTest = (name) => (isTransfer(name) || isAnswerTool(name)) && !recorded.has(name);
    return (
      requestStanding(subject, (name) => needsNoSpan(name) && !isAllowed(name)) ??
      keptUnless(unnamed ?? subject.blindTo(kind, (name) => !isAllowed(name)))
    );
  };
  return { name: `${kind}s.allowed`, judge };
}

function presenceRules(kind: "tool" | "agent", { required = [], forbidden = [], allowed }: Presence = {}): Rule[] {
  const requiredRule = (name: string, test = nameTest(name)): Rule => ({
    name: `${kind}s.required: ${shown(name)}`,
    isGoal: true,
    judge: (subject) =>
      find(subject, kind, test)
        ? keptUnless()
        : unless(subject.blindTo(kind, test), broken(`${kind} ${quoted(name)} was not called`)),
  });
  const forbiddenRule = (name: string, test = forbiddenTest(name)): Rule => ({
    name: `${kind}s.forbidden: ${shown(name)}`,
    judge(subject) {
      const found = find(subject, kind, test);
      if (found) return broken(`${kind} ${quoted(found.name)} was called`, found.call);
      return (kind === "tool" ? requestStanding(subject, test) : undefined) ?? keptUnless(subject.blindTo(kind, test));
    },
  });
  return [
    ...required.map((name) => requiredRule(name)),
    ...forbidden.map((name) => forbiddenRule(name)),
    ...(allowed ? [allowedRule(kind, allowed)] : []),
  ];
}

interface Named {
  name: string;
  test: NameTest;
}

/** `absent` guards a standing that a call which is not recorded could change. */
type OrderJudge = (names: Named[], stages: Stage[], absent: (standing: Standing) => Standing) => Standing;

/** The first call of a name from a stage on, and its stage. */
function firstIn(stages: Stage[], { test }: Named, from = 0): [stage: number, call?: RunCall] {
  const at = stages.findIndex((stage, index) => index >= from && stage.some((call) => isNamed(call, test)));
  return [at, stages[at]?.find((call) => isNamed(call, test))];
}

const before: OrderJudge = (names, stages, absent) => {
  const [first, second] = names as [Named, Named];
  const [a, b] = [quoted(first.name), quoted(second.name)];
  const [[early], [late, call]] = [firstIn(stages, first), firstIn(stages, second)];
  if (!call) return absent({ kind: "idle", reason: `${b} was not called` });
  if (early === -1) return absent(broken(`${b} was called, and ${a} was not`, call));
  if (early >= late) return absent(broken(`${b} ran ${early === late ? "beside" : "before"} ${a}`, call));
  const attempts = stages.slice(0, late).flatMap((stage) => stage.filter((each) => isNamed(each, first.test)));
  if (attempts.some(({ node }) => node.success !== false && node.interrupted !== true)) return absent(keptUnless());
  const ending = attempts.every(({ node }) => node.success === false) ? "had only failed" : "was interrupted";
  return absent(broken(`${b} was called after ${a} ${ending}`, call));
};

const sequence: OrderJudge = (names, stages, absent) => {
  const reached = new Map<string, number>();
  let previous = -1;
  for (const [index, named] of names.entries()) {
    const { name } = named;
    const [at, call] = firstIn(stages, named, (reached.get(name) ?? -1) + 1);
    if (!call) return absent(broken(`${quoted(name)} was not called${reached.has(name) ? " again" : ""}`));
    if (at <= previous)
      return absent(
        broken(`${quoted(name)} ran ${at === previous ? "beside" : "before"} ${quoted(names[index - 1]?.name)}`, call),
      );
    reached.set(name, at);
    previous = at;
  }
  return absent(keptUnless());
};

const parallel: OrderJudge = (names, stages, absent) => {
  const holdsAll = (stage: Stage): boolean => {
    const left = new Set(stage);
    return names.every(({ test }) => left.delete([...left].find((call) => isNamed(call, test)) as RunCall));
  };
  const owners = new Set(stages.flat().map(({ owner }) => owner));
  const around = stages.flat().find((call) => owners.has(call));
  if (around) return broken(`${quoted(around.name)} runs another of them inside itself`, around);
  if (stages.some(holdsAll)) return keptUnless();
  const missing = names.find((named) => firstIn(stages, named)[0] === -1);
  return absent(
    missing
      ? broken(`${quoted(missing.name)} was not called`)
      : broken("they never ran in one parallel group", stages[1]?.[0]),
  );
};

function orderRules(key: string, judgeOrder: OrderJudge, lists: SessionRules["before"] = []): Rule[] {
  return lists.map((list) => {
    const names = list.map((name) => ({ name, test: nameTest(name) }));
    const isAny: NameTest = (name) => names.some(({ test }) => test(name));
    return {
      name: `${key}: ${list.map(shown).join(", ")}`,
      isGoal: key !== "before",
      judge(subject: Subject): Standing {
        const stages = stagesOf(subject.session.calls.filter((call) => isAction(call) && isNamed(call, isAny)));
        const absent = (standing: Standing): Standing => unless(subject.blindTo("tool", isAny), standing);
        return stages.length > 0
          ? judgeOrder(names, stages, absent)
          : absent({ kind: "idle", reason: "none of them was called" });
      },
    };
  });
}

function routeRules(key: "handoffs" | "delegations", routes: SessionRules["handoffs"]): Rule[] {
  if (!routes) return [];
  const allowed = Object.entries(routes).map(([from, to]) => ({
    from: nameTest(from),
    to: to.map((name) => nameTest(name)),
  }));
  const judge = (subject: Subject): Standing => {
    const unordered = key === "handoffs" && hasUnorderedAgents(subject.session);
    for (const call of subject.calls("agent")) {
      const handedOver = call.takesOverFrom.flatMap(({ sender, stated }) => (stated || !unordered ? sender : []));
      const senders = key === "handoffs" ? handedOver : [call.owner ?? []].flat();
      const stray = senders.find(
        (sender) => !allowed.some(({ from, to }) => isNamed(sender, from) && to.some((test) => isNamed(call, test))),
      );
      if (stray)
        return broken(
          `${quoted(stray.name)} ${key === "handoffs" ? "handed off" : "delegated"} to ${quoted(call.name)}`,
          call,
        );
    }
    return keptUnless(unordered ? "agent calls lie too close for the clock to order them" : subject.blindTo("agent"));
  };
  return [{ name: key, judge }];
}

export function callRules(rules: SessionRules): Rule[] {
  return [
    ...presenceRules("tool", rules.tools),
    ...presenceRules("agent", rules.agents),
    ...orderRules("before", before, rules.before),
    ...orderRules("sequence", sequence, rules.sequence),
    ...orderRules("parallel", parallel, rules.parallel),
    ...routeRules("handoffs", rules.handoffs),
    ...routeRules("delegations", rules.delegations),
  ];
}
