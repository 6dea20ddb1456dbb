/** Rules on the values of a tool's arguments. They name the tool, the path and the span, and never a recorded value. */
import { quoted, shown } from "../../base/text.ts";
import { replay } from "../../behaviour/lineage/timeline.ts";
import type { RunCall } from "../../behaviour/run.ts";
import { ALL_ARGUMENTS, type Found } from "./argument-paths.ts";
import { type Condition, conditionsOf, type Fault } from "./conditions.ts";
import { EarlierValues } from "./earlier-values.ts";
import { forbiddenTest, nameTest } from "./names.ts";
import { argumentReader, resultValues } from "./recorded-values.ts";
import { broken, isNamed, keptUnless, type Rule, type Standing, type Subject, unless } from "./rule.ts";
import type { ArgumentConditions, SameAs, SessionRules } from "./schema.ts";

function faultsOf(found: Found, conditions: Condition[], required: boolean): Fault[] {
  if (found.kind === "hidden") return [{ text: "is hidden, cut or not recorded by name", inDoubt: true }];
  if (found.kind === "misshapen") return [{ text: "cannot be reached, because the arguments have another shape" }];
  if (found.kind !== "value") return required ? [{ text: "is missing" }] : [];
  const { value } = found;
  if (typeof value === "object") return conditions.length > 0 ? [{ text: "is an object, and not a single value" }] : [];
  return conditions.flatMap((condition) => condition(value) ?? []);
}

function sourceText({ tool, argument, result }: SameAs): string {
  return `${argument === undefined ? "result" : "argument"} ${shown(argument ?? result)} of ${shown(tool)}`;
}

/** `unseen` says why the other tool may have calls that the spans do not show. */
function sameAsCondition(sameAs: SameAs, earlier: EarlierValues, call: RunCall, unseen?: string): Condition {
  return (value) => {
    if (earlier.holds(value, call)) return undefined;
    const unread = earlier.unread(call);
    const doubt = unread ? `span ${shown(unread.node.spanId)} does not record that in full` : unseen;
    return doubt === undefined
      ? { text: `does not equal ${sourceText(sameAs)} in any earlier call that succeeded` }
      : { text: `may equal ${sourceText(sameAs)}, but ${doubt}`, inDoubt: true };
  };
}

function nameOf(tool: string, path: string, { sameAs, ...others }: ArgumentConditions): string {
  const parts = Object.entries(others).flatMap(([key, value]) =>
    value === undefined ? [] : `${key} ${Array.isArray(value) ? `[${shown(value.join(", "))}]` : shown(value)}`,
  );
  if (sameAs) parts.push(`sameAs ${sourceText(sameAs)}`);
  return `arguments.${shown(tool)}${path === ALL_ARGUMENTS ? "" : `.${shown(path)}`}: ${parts.join(", ")}`;
}

function argumentRule(tool: string, path: string, given: ArgumentConditions): Rule {
  const { sameAs, required = true } = given;
  const [test, fixed, isSource] = [forbiddenTest(tool), conditionsOf(given), sameAs && nameTest(sameAs.tool)];
  const what = path === ALL_ARGUMENTS ? "the input" : shown(path);
  const judge = (subject: Subject): Standing => {
    const calls = new Set(subject.calls("tool").filter((call) => isNamed(call, test)));
    const unseen = subject.blindTo("tool", test);
    if (calls.size === 0) return unless(unseen, { kind: "idle", reason: `${quoted(tool)} was not called` });
    const [argumentsAt, earlier] = [argumentReader(), new EarlierValues()];
    const unseenSource = isSource && subject.blindTo("tool", isSource);
    let [fault, doubt]: [Standing?, string?] = [];
    const start = (call: RunCall): void => {
      if (fault || !calls.has(call)) return;
      const conditions = sameAs ? [...fixed, sameAsCondition(sameAs, earlier, call, unseenSource)] : fixed;
      for (const { text, inDoubt } of argumentsAt(call, path).flatMap((found) =>
        faultsOf(found, conditions, required),
      )) {
        if (inDoubt) doubt ??= `${what} of ${quoted(call.name)} in span ${shown(call.node.spanId)} ${text}`;
        else fault ??= broken(`${what} of ${quoted(call.name)} ${text}`, call);
      }
    };
    const end = (call: RunCall): void => {
      if (!sameAs || !isSource || !isNamed(call, isSource) || call.node.success === false || call.node.interrupted)
        return;
      const { argument, result = ALL_ARGUMENTS } = sameAs;
      earlier.add(call, argument === undefined ? resultValues(call, result) : argumentsAt(call, argument));
    };
    replay(subject.calls("tool"), start, end);
    return fault ?? keptUnless(doubt ?? unseen);
  };
  return { name: nameOf(tool, path, given), judge };
}

export function argumentRules({ arguments: byTool = {} }: SessionRules): Rule[] {
  return Object.entries(byTool).flatMap(([tool, byPath]) =>
    Object.entries(byPath).map(([path, conditions]) => argumentRule(tool, path, conditions)),
  );
}
