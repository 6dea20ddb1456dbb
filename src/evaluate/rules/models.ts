/** Rules on which models are used, for chat, embeddings or reranking. */
import { quoted, shown } from "../../base/text.ts";
import { chargeOf } from "../../behaviour/cost/charges.ts";
import type { ModelNames } from "../../behaviour/cost/index.ts";
import type { RunCall } from "../../behaviour/run.ts";
import { anyTest, forbiddenTest, type NameTest } from "./names.ts";
import { broken, keptUnless, type Rule, type Standing, type Subject } from "./rule.ts";
import type { SessionRules } from "./schema.ts";

/** As in `gpt-4o-2024-08-06`, `claude-sonnet-4@20250514`, `gpt-4-0613`, `gemini-1.5-pro-002` and `grok-3-latest`. */
const VERSION = /[-@](\d{4}-\d\d-\d\d|\d{8}|\d{4}|0\d\d|latest)(-v\d(:\d)?)?$/;

const unversioned = (name: string): string => name.replace(VERSION, "");
/** Without a provider, as in `azure/gpt-4o` and `us.anthropic.claude-sonnet-4`. */
const unprefixed = (name: string): string => name.replace(/^.*\/(?=.)/, "").replace(/^([a-z]+\.)+(?=[a-z])/, "");

/** Whether the response names the model that was asked for, with more or less of its version and provider. */
function isSameModel(request: string, response: string): boolean {
  const [asked, answered] = [unprefixed(request).replace(/-latest$/, ""), unprefixed(response)];
  return asked === answered || asked === unversioned(answered) || unversioned(asked) === answered;
}

/** The model that answered decides, since a request may name an alias or be passed on to a fallback. */
function notAllowed({ requestModel, responseModel }: ModelNames, test: NameTest): string | undefined {
  const used = (responseModel ?? requestModel) as string;
  const names = requestModel !== undefined && isSameModel(requestModel, used) ? [used, requestModel] : [used];
  return names.some((name) => test(name) || test(unversioned(name))) ? undefined : used;
}

function forbidden({ requestModel, responseModel }: ModelNames, test: NameTest): string | undefined {
  const matches = (name: string): boolean =>
    [name, unprefixed(name)].some((each) => test(each) || test(unversioned(each)));
  return [responseModel, requestModel].find((name) => name !== undefined && matches(name));
}

/** The agent calls with a model call somewhere below them. */
function aboveModels(subject: Subject): Set<RunCall> {
  const above = new Set<RunCall>();
  for (const call of subject.calls("model"))
    for (let { owner } = call; owner && !above.has(owner); owner = owner.owner) above.add(owner);
  return above;
}

function modelRule(name: string, offender: (names: ModelNames) => string | undefined): Rule {
  const judge = (subject: Subject): Standing => {
    const above = aboveModels(subject);
    const uses = subject.session.calls.flatMap((call) => (above.has(call) ? [] : (chargeOf(call) ?? [])));
    let unnamed: RunCall | undefined;
    for (const { call, model } of uses) {
      if ((model.requestModel ?? model.responseModel) === undefined) unnamed ??= call;
      else {
        const found = offender(model);
        if (found !== undefined) return broken(`model ${quoted(found)} was used`, call);
      }
    }
    if (unnamed) return keptUnless(`span ${shown(unnamed.node.spanId)} does not name its model`);
    const isRecorded = subject.calls("model").length > 0 || (uses.length > 0 && subject.calls("agent").length === 0);
    return keptUnless(isRecorded ? subject.hidden("calls") : subject.blindTo("model"));
  };
  return { name, judge };
}

export function modelRules({ models = {} }: SessionRules): Rule[] {
  const rules = (models.forbidden ?? []).map((name) => {
    const test = forbiddenTest(name);
    return modelRule(`models.forbidden: ${shown(name)}`, (names) => forbidden(names, test));
  });
  if (!models.allowed) return rules;
  const test = anyTest(models.allowed);
  return [modelRule("models.allowed", (names) => notAllowed(names, test)), ...rules];
}
