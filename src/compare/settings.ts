/** What the sessions ran with. Another model is a change. The other settings are notes, as they often explain one. */
import { append, ensure, groupBy } from "../base/collections.ts";
import { counted, quoted, shown } from "../base/text.ts";
import { type CaseRecord, MAX_VALUES, type Setting, sessionsSeen } from "./case-record.ts";
import { subjectOf, subjectOfScope } from "./describe.ts";
import type { Finding } from "./finding.ts";
import type { RowMaker } from "./gate/features.ts";
import { allowedDirection } from "./gate/limits.ts";
import type { Pair } from "./gate/table.ts";
import { labelFor, partsOf } from "./labels.ts";
import type { Scope } from "./trial.ts";

/** By a model that answered: the name that it was asked for by. A name that was itself asked for stays. */
export function aliasesOf(records: Pick<CaseRecord, "askedFor">[]): Map<string, string> {
  const all = records.flatMap(({ askedFor }) => askedFor).sort();
  return new Map([...all, ...all.filter(([model, asked]) => model === asked)]);
}

/** A model that no reference of any case has, or that an agent with a single model never used, cannot be chance. */
export function findOtherModels(pairs: Pair[], references: CaseRecord[], maker: RowMaker): Finding[] {
  const nameOf = (model: string): string => partsOf(maker.labelOf(labelFor("model", model))).name;
  const known = references.flatMap(({ settings }) => settings);
  const byAgent = new Map<Scope, Set<string>>();
  for (const [agent, setting, model] of known)
    if (setting === "model") ensure(byAgent, agent, () => new Set()).add(nameOf(model));
  const models = new Set([...byAgent.values()].flatMap((own) => [...own]));
  const embedders = new Set(known.flatMap(([, setting, model]) => (setting === "embedding model" ? model : [])));
  const inPlaceOf = (usual: Iterable<string>): string => `in place of ${[...usual].sort().map(quoted).join(", ")}`;
  return pairs.flatMap(({ name, candidate }) =>
    candidate.record.settings.flatMap(([agent, setting, value]): Finding | [] => {
      const [model, usual] = [nameOf(value), maker.options.unrecorded.has("owners") ? undefined : byAgent.get(agent)];
      const finding = {
        check: "model_coverage",
        status: "changed",
        subject: subjectOf(labelFor("model", model)),
      } as const;
      if (setting === "embedding model" && embedders.size > 0 && !embedders.has(value))
        return { ...finding, text: `is new, ${inPlaceOf(embedders)}`, cases: [name] };
      if (setting !== "model" || (models.has(model) && (usual?.size !== 1 || usual.has(model)))) return [];
      const replaces =
        usual !== undefined &&
        !candidate.record.settings.some(
          ([by, kind, each]) => by === agent && kind === "model" && usual?.has(nameOf(each)),
        );
      if (allowedDirection(maker.options.mode) === 1 && !replaces) return [];
      const text = `${models.has(model) ? "is used" : "is new, and used"} by ${subjectOfScope(agent)}${usual ? ` ${inPlaceOf(usual)}` : ""}`;
      return { ...finding, text, cases: [name], details: models.has(model) ? undefined : { extra: [model] } };
    }),
  );
}

const NOTED = new Set<Setting[1]>(["answering model", "provider", "temperature", "system prompt"]);

export function notesOnSettings(pairs: Pair[]): string[] {
  const cases = new Map<string, unknown[]>();
  const byPlace = ({ settings }: CaseRecord): Map<string, Setting[]> =>
    groupBy(settings, ([agent, setting]) =>
      NOTED.has(setting) ? `${setting} of ${agent === null ? "the " : ""}${subjectOfScope(agent)}` : undefined,
    );
  const values = new Map<string, [Set<string>, Set<string>]>();
  for (const { name, reference, candidate } of pairs) {
    const known = byPlace(reference.record);
    for (const [place, own] of byPlace(candidate.record)) {
      const before = (known.get(place) ?? []).map(([, , value]) => value);
      // A prompt that holds a date or a retrieved text is new in every session.
      const isSettled =
        before.length > 0 &&
        before.length < MAX_VALUES &&
        before.length <= Math.max(1, sessionsSeen(reference.record) / 2);
      const now = own.map(([, , value]) => value).filter((value) => !before.includes(value));
      if (!isSettled || now.length === 0) continue;
      append(cases, place, name);
      const sides = ensure(values, place, (): [Set<string>, Set<string>] => [new Set(), new Set()]);
      for (const value of before) sides[0].add(value);
      for (const value of now) sides[1].add(value);
    }
  }
  const list = (side: Set<string>): string =>
    side.size > 3 ? counted(side.size, "value") : [...side].sort().map(shown).join(", ");
  return [...values].map(([place, [before, now]]) => {
    const where = pairs.length > 1 ? `; ${counted(cases.get(place)?.length ?? 0, "case")}` : "";
    return `${place}: ${list(before)} before, ${list(now)} now${where}`;
  });
}
