/** Puts the log records of one span in the order in which they were emitted, each once, whatever order they came in. */
import { compareText, ensure } from "../../base/collections.ts";
import { sortedJson } from "../../base/json.ts";
import { toMessages } from "../../behaviour/messages.ts";
import type { Logged } from "./log-messages.ts";

export interface TimedRecord {
  time: bigint;
  position: number | undefined;
  logged: Logged;
}

/** What a record of one message is, in the order that a request with one question has. */
const TURNS = ["system", "remark", "user", "request", "tool"] as const;

interface Placed extends TimedRecord {
  /** Equal for equal content. */
  key: string;
  turn: (typeof TURNS)[number];
}

function turnOf({ input }: Logged): Placed["turn"] {
  const { role, parts = [] } = toMessages(input)?.[0] ?? {};
  if (role === "assistant") return parts.some(({ type }) => type === "tool_call") ? "request" : "remark";
  return role === "user" || role === "tool" ? role : "system";
}

/** Containers differ in the order of keys, and in whether they keep a null. */
function keyOf(logged: Logged): string {
  return sortedJson(JSON.parse(JSON.stringify(logged, (_, value) => value ?? undefined)));
}

function distinct(records: Placed[], by: (record: Placed) => unknown): Placed[] {
  return [...new Map(records.map((record) => [by(record), record])).values()];
}

/** A conversation can say "yes" twice, but only in reply to something new. Any other repeat is a copy. */
function withoutCopies(records: Placed[]): Placed[] {
  const seen = new Set<string>();
  let previous: Placed | undefined;
  return records.filter((record) => {
    const replies =
      record.turn === "user" ? previous?.turn === "remark" : record.turn === "remark" && previous !== undefined;
    previous = !seen.has(record.key) || (replies && previous?.turn !== record.turn) ? record : undefined;
    seen.add(record.key);
    return previous !== undefined;
  });
}

/** Records of one time go by their places in a batch, else by their roles. `undefined` if neither tells the order. */
function orderTies(records: Placed[]): Placed[] | undefined {
  const placed = distinct(
    records.filter(({ position }) => position !== undefined),
    ({ position, key }) => `${position} ${key}`,
  );
  const contents = distinct(records, ({ key }) => key);
  const hasPlaces =
    distinct(placed, ({ position }) => position).length === placed.length &&
    distinct(placed, ({ key }) => key).length === contents.length;
  if (hasPlaces) return withoutCopies(placed.sort((a, b) => (a.position ?? 0) - (b.position ?? 0)));
  const count = (...turns: Placed["turn"][]): number => contents.filter(({ turn }) => turns.includes(turn)).length;
  if (count("user") > 1 || count("remark", "request") > 1) return undefined;
  return contents.sort((a, b) => TURNS.indexOf(a.turn) - TURNS.indexOf(b.turn) || compareText(a.key, b.key));
}

/** `isKnown` is false if the order of some cannot be known. They are then in an order that their content gives. */
export function inEmittedOrder(records: TimedRecord[]): { ordered: Logged[]; isKnown: boolean } {
  const byTime = new Map<bigint, TimedRecord[]>();
  for (const record of records) ensure(byTime, record.time, () => []).push(record);
  let isKnown = true;
  const ordered = [...byTime]
    .sort(([a], [b]) => Number(a - b))
    .flatMap(([, ties]) => {
      if (ties.length === 1) return ties;
      // Of two spellings of a record, the same one must stay whichever came first.
      const placed = ties
        .map((tie) => ({
          ...tie,
          key: keyOf(tie.logged),
          turn: turnOf(tie.logged),
          json: JSON.stringify(tie.logged),
        }))
        .sort((a, b) => compareText(a.json, b.json));
      const known = orderTies(placed);
      isKnown &&= known !== undefined;
      return known ?? distinct(placed, ({ key }) => key);
    });
  return { ordered: ordered.map(({ logged }) => logged), isKnown };
}
