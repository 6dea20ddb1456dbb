/**
 * A habit is something that all references of a case agree on. A shuffle of few sessions can never call one session's
 * break of a habit rare, so the chance of that is estimated instead, as Good and Turing estimate unseen species: from
 * the near habits, which only a few references broke, and which other references might have missed altogether.
 */
import { append, ensure, sum } from "../../base/collections.ts";
import type { Direction } from "../../statistics/permutation.ts";
import { chanceAt, greatestChance, type Surprise } from "../../statistics/rare-events.ts";
import type { Feature } from "./features.ts";
import { HABIT_CLASSES, type HabitClass, type Margin } from "./kinds.ts";
import { type Limits, LOOP_CALLS, matters } from "./limits.ts";
import { featuresOf, type Pair, type Table } from "./table.ts";

/** A way in which a feature can leave what the references show. */
export interface Habit {
  feature: Feature;
  habitClass: HabitClass;
  margin: Margin;
  direction: Direction;
  key: string;
}

/** `before` counts the references in which the feature has a value. */
export interface Break extends Surprise {
  habit: Habit;
  pair: Pair;
}

interface NearHabit {
  table: Table;
  /** The references in which the feature has a value, and the share of them that broke it. */
  support: number;
  rate: number;
  /** Equal where the same sessions broke it, as one rare step breaks many habits at once. */
  breakers: string;
}

/** With more trials than this, the permutation test sees all that a broken habit would show. */
const MAX_TRIALS = 50;

/**
 * A class in which no near habit was seen may still hide one. Its chance is taken as a part of the greatest that any
 * rate could give: a small part where there are many references for each trial, and more for each rare event that the
 * agent shows in any class, since an agent with a long tail has more of them. An event that breaks a habit in several
 * trials is too common to hide well, so then less is added.
 */
const DOUBT = { least: 0.05, few: 1.15, perRareEvent: 0.04, longTail: 0.5, single: 0.5 };
/** The margin "far" is so wide that normally spread values pass it about this often, whatever their number. */
const CHANCE_OF_FAR = 0.0005;

function habitsOf(feature: Feature): Habit[] {
  return (feature.kind.habits ?? []).map(([habitClass, margin, direction]) => ({
    feature,
    habitClass,
    margin,
    direction,
    key: `${feature.key}\0${margin}${direction}`,
  }));
}

/** Whether `value` lies past `count` values that reach from `opposite` to `extreme`. */
function isBeyond(
  habit: Habit,
  value: number,
  extreme: number,
  opposite: number,
  count: number,
  limits: Limits,
): boolean {
  const { feature, margin, direction } = habit;
  if (!((value - extreme) * direction > 0) || !matters(feature, extreme, value, limits)) return false;
  const scaled = feature.kind.scale === "tokens" ? Math.log1p : Number;
  const [gap, range] = [Math.abs(scaled(value) - scaled(extreme)), Math.abs(scaled(extreme) - scaled(opposite))];
  if (margin === "loop") return gap >= LOOP_CALLS && gap > range;
  // The range of n normal values times 100 / n² is about the 99.9% bound of the next one.
  if (margin === "far") return gap > range * Math.max(1, 100 / count ** 2);
  return margin === "any" || gap > range;
}

function* nearHabitsIn(table: Table, habit: Habit, sorted: Float64Array, limits: Limits): Generator<NearHabit> {
  const values = habit.direction > 0 ? sorted : sorted.toReversed();
  for (let kept = 1; kept < values.length; kept++) {
    const [value, extreme] = [values[kept] as number, values[kept - 1] as number];
    if (!isBeyond(habit, value, extreme, values[0] as number, kept, limits)) continue;
    let breakers = "";
    table.column(habit.feature).forEach((each, at) => {
      if ((each - extreme) * habit.direction > 0) breakers += `${at} `;
    });
    yield { table, support: values.length, rate: 1 - kept / values.length, breakers };
  }
}

/** How many of a side's sessions break a habit of the references, and how many could have. */
export function countBreaks(habit: Habit, reference: Table, candidate: Table, limits: Limits): Surprise {
  const [known, values] = [reference.values(habit.feature).sort(), candidate.values(habit.feature)];
  if (habit.direction < 0) known.reverse();
  const breaks = (value: number): boolean =>
    isBeyond(habit, value, known.at(-1) as number, known[0] as number, known.length, limits);
  return { before: known.length, after: values.length, hits: known.length > 0 ? values.filter(breaks).length : 0 };
}

export function findBreaks(pairs: Pair[], limits: Limits): Break[] {
  return pairs
    .filter(({ candidate }) => candidate.size <= MAX_TRIALS)
    .flatMap((pair) =>
      [...featuresOf(pair)].flatMap(habitsOf).flatMap((habit) => {
        const surprise = countBreaks(habit, pair.reference, pair.candidate, limits);
        return surprise.hits > 0 ? { habit, pair, ...surprise } : [];
      }),
    );
}

/** What the references of all cases teach about how often habits are broken by chance. */
export class HabitModel {
  private readonly known = new Map<string, { habit: Habit; near: NearHabit[] }>();
  private readonly grants = new Map<string, { granted: Set<string>; spent: number }>();

  constructor(references: Table[], limits: Limits) {
    for (const table of references) {
      for (const feature of table.features) {
        if (!feature.kind.habits) continue;
        const sorted = table.values(feature).sort();
        for (const habit of sorted[0] === sorted.at(-1) ? [] : habitsOf(feature))
          for (const near of nearHabitsIn(table, habit, sorted, limits))
            ensure(this.known, habit.key, () => ({ habit, near: [] })).near.push(near);
      }
    }
  }

  /** Whether all breaks that are as telling as this one, in all cases, together happen by chance at most at `rate`. */
  isTelling({ habit, pair, before, after, hits }: Break, rate: number): boolean {
    // A habit that only some references could show competes with those that all show, for the same budget.
    const share = (before / pair.reference.size) ** 2;
    const variesElsewhere = this.known.get(habit.key)?.near.some(({ table }) => table !== pair.reference);
    return this.grant({ before, after, hits }, rate * share).granted.has(
      variesElsewhere ? habit.key : habit.habitClass,
    );
  }

  /**
   * Shares out `rate`: first to the classes, for their habits that no other case breaks, and then to single habits that
   * other cases do break, the rarest first. It depends on the references alone.
   */
  grant(surprise: Surprise, rate: number): { granted: Set<string>; spent: number } {
    return ensure(this.grants, `${Object.values(surprise)} ${rate}`, () => {
      const result = { granted: new Set<string>(), spent: 0 };
      for (const [name, chance] of this.chances(surprise)) {
        if (result.spent + chance > rate) continue;
        result.granted.add(name);
        result.spent += chance;
      }
      return result;
    });
  }

  private chances(surprise: Surprise): [classOrKey: string, chance: number][] {
    const greatest = greatestChance(surprise);
    const chanceOf = (near: NearHabit[]): number => {
      const byTable = new Map<Table, Map<string, number>>();
      for (const { table, support, rate, breakers } of near)
        if (2 * support > surprise.before)
          ensure(byTable, table, () => new Map()).set(breakers, chanceAt(surprise, rate));
      return sum([...byTable.values()].flatMap((own) => [...own.values()]));
    };
    // A habit that one case alone breaks would have looked unbroken, had that case's references missed it.
    const lone = new Map<HabitClass, NearHabit[]>();
    const all = [...this.known.values()];
    for (const { habit, near } of all)
      if (near.every(({ table }) => table === near[0]?.table))
        for (const each of near) append(lone, habit.habitClass, each);
    const rareEvents =
      chanceOf(all.flatMap(({ habit, near }) => (TELLS_OF_TAIL.has(habit.habitClass) ? near : []))) / greatest;
    const few = Math.max(DOUBT.least, DOUBT.few / ((surprise.before * surprise.hits) / surprise.after + 2));
    const hidden = greatest * (few + Math.min(DOUBT.longTail, DOUBT.perRareEvent * rareEvents) / surprise.hits ** 2);
    const classes = HABIT_CLASSES.map((name): [string, number] => [
      name,
      chanceOf(lone.get(name) ?? []) + (name === "far larger prompt" ? Math.min(hidden, CHANCE_OF_FAR) : hidden),
    ]);
    const price = ({ habit, chance }: { habit: Habit; chance: number }): number =>
      chance * (1 + HABIT_CLASSES.indexOf(habit.habitClass));
    const singles = all
      .map(({ habit, near }) => ({ habit, chance: chanceOf(near) + hidden * (surprise.hits > 1 ? DOUBT.single : 1) }))
      .sort((a, b) => price(a) - price(b));
    return [...classes, ...singles.map(({ habit, chance }): [string, number] => [habit.key, chance])];
  }
}

/** Rare events of these classes are rare choices of the agent. Those of the others mostly follow from retries. */
const TELLS_OF_TAIL = new Set<HabitClass>(["call missing", "call added", "failure", "loop", "order", "count"]);
