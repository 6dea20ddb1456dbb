/** The values that a session's tool calls use, and where each has stood so far. */
import { ensure } from "../../base/collections.ts";
import type { RunCall } from "../run.ts";
import { distinctivePartsOf, kindOf, UUID, type ValueKind } from "./identifiers.ts";
import { type Bounds, PhraseSearch, UNBOUNDED } from "./search.ts";
import { withoutPercentEscapes } from "./words.ts";

export class Value {
  /** By tool: its latest call whose result held the value. */
  sources: Map<string, RunCall> | undefined;
  fromUser = false;
  /** It stood in other text that a model was given, such as a system prompt. */
  inContext = false;
  /** A model wrote it. That is no source. */
  written = false;
  /** A model wrote it before the session began, from a source that is not recorded. */
  inherited = false;

  get isSourced(): boolean {
    return this.sources !== undefined || this.fromUser || this.inContext;
  }
}

/** How an argument can be recognised in other text. */
export interface Traces {
  /** The whole of it, in each of its spellings. */
  whole: Value[];
  /** Distinctive values and passages within it. */
  parts: Value[];
  /** Sets of pieces from which it can be put together, such as a folder and a file's name. */
  recipes: Value[][];
}

const bounds = (before: string, after: string, exact = false): Bounds => ({ before, after, exact });
const BOUNDS = {
  email: bounds("._+-", ".-", true),
  number: bounds("._-", "._-", true),
  location: bounds("_-", "._-"),
  word: bounds("_-", "_-"),
  // `INV-7` is a piece of `INV-7-B`, and stands whole in `scan_INV-7`.
  hyphenated: bounds("-", "-"),
  underscored: bounds("_", "_"),
};

/** Such as a telephone number, which may stand with or without its country code. */
function isGroupedDigits(value: string): boolean {
  return /^[+(]?\d[\d ()-]{7,22}\d$/.test(value) && !/^\d{4}-\d\d-\d\d/.test(value);
}

function boundsOf(value: string, kind: ValueKind): Bounds {
  if (kind === "email" || kind === "number" || kind === "location") return BOUNDS[kind];
  if (isGroupedDigits(value)) return UNBOUNDED;
  const [hyphen, underscore] = [value.includes("-"), value.includes("_")];
  return hyphen === underscore ? BOUNDS.word : hyphen ? BOUNDS.hyphenated : BOUNDS.underscored;
}

/** People and programs write one value in several ways. */
function spellingsOf(value: string, kind: ValueKind): string[] {
  if (kind === "location" || kind === "email") return [value.replace(/^(?:https?:\/\/|mailto:)?(?:www\.)?/i, "")];
  if (kind === "number" || /^\d{1,3}(?:,\d{3})+(?:\.\d+)?$/.test(value)) {
    const plain = value
      .replaceAll(",", "")
      .replace(/(\.\d*?)0{1,9}$/, "$1")
      .replace(/\.$/, "");
    const [units = "", fraction] = plain.split(".");
    const grouped = units.length > 15 ? units : units.replace(/(?<=\d)(?=(?:\d{3})+$)/g, ",");
    const ends =
      fraction === undefined ? [""] : fraction.length === 1 ? [`.${fraction}`, `.${fraction}0`] : [`.${fraction}`];
    return [...new Set([value, ...ends.flatMap((end) => [units + end, grouped + end])])];
  }
  if (isGroupedDigits(value)) return [value, value.replace(/\D/g, "")];
  // An account's or a card's number is printed in fours.
  if (/^(?:[A-Z]{2}\d\d[A-Z\d]{11,30}|\d{16})$/.test(value)) return [value, value.replace(/.{4}(?=.)/g, "$& ")];
  const [, letters, mark, digits] = (kind === "code" && /^#?([a-z]{2,})([-_]?)(\d{2,})$/i.exec(value)) || [];
  return letters ? [value, mark ? letters + digits : `${letters} ${digits}`] : [value];
}

/** How many of a location's last slashes may be where two known pieces were joined. */
const MAX_JOINS = 4;

function recipesOf(value: string, kind: ValueKind): string[][] {
  if (kind === "street") return [[value.split(" ", 2).join(" ")]];
  if (kind === "code" && /^\d+$/.test(value)) return [[value]];
  if (UUID.test(value)) return [[value.replaceAll("-", "")]];
  if (kind !== "location") return [];
  const [address = "", query] = value.replace(/^https?:\/\//i, "").split(/[?#]/, 2);
  const inQuery = [...distinctivePartsOf(query ?? "")].filter((part) => kindOf(part) === "code");
  const joins = Array.from(address.matchAll(/(?<=\w)[/\\](?=.)/g), ({ index }) => index).slice(-MAX_JOINS);
  const recipes = joins.map((at) => [address.slice(0, at), address.slice(at + 1), ...inQuery]);
  // An agent walks down to a file one listing at a time, and an import names it without its extension.
  const names = address
    .replace(/\.(?:py|[jt]sx?|java|kt|rs|rb)$/, "")
    .split(/[/\\]/)
    .filter((name) => /\w/.test(name));
  if (names.length > 1 && !/:\/\/|^www\./i.test(value)) recipes.push(names);
  return query === undefined ? recipes : [[address, ...inQuery], ...recipes];
}

/** Such values stand in most texts by chance. */
function isCommonplace(value: string): boolean {
  return (
    (value.length < 3 && !/[\u3040-\ud7ff]{2}/.test(value)) ||
    /^(?:true|false|null|none|yes|all|any|and|the|\d\.\d|-\d\d)$/i.test(value)
  );
}

/** Longer text is only known by its parts. */
const MAX_WHOLE_TEXT = 300;

const newValue = (): Value => new Value();

export class Values {
  private readonly phrases = new PhraseSearch<Value>();
  private readonly known = new Map<string, Traces>();
  private isClosed = false;

  /** All values are added before the first search. */
  add(recorded: string, kind: ValueKind): Traces {
    return ensure(this.known, `${kind} ${recorded}`, () => {
      const text = withoutPercentEscapes(recorded);
      const isWhole =
        kind === "text" || kind === "number" ? !isCommonplace(text) && text.length <= MAX_WHOLE_TEXT : true;
      const parts = new Set<Value>();
      if (kind !== "number" && kind !== "email" && !/^[A-Za-z\d]*$/.test(text)) {
        for (const part of distinctivePartsOf(text))
          if (part !== text) for (const value of this.spelt(part, kindOf(part))) parts.add(value);
        if (kind !== "code")
          this.phrases.addPassages(kind === "text" ? text : (text.split("?")[1] ?? ""), newValue, parts);
      }
      return {
        whole: isWhole ? this.spelt(text, kind) : [],
        parts: [...parts],
        recipes: recipesOf(text, kind).map((pieces) =>
          pieces.flatMap((piece) => this.phrases.add(piece, UNBOUNDED, newValue) ?? []),
        ),
      };
    });
  }

  /** No call is left that could use a value, so the rest of the session's text needs no search. */
  close(): void {
    this.isClosed = true;
  }

  /** Calls `found` for each value that stands in a text. */
  search(text: string | undefined, found: (value: Value) => void): void {
    if (text && !this.isClosed) this.phrases.search(text, found);
  }

  private spelt(value: string, kind: ValueKind): Value[] {
    const around = boundsOf(value, kind);
    return spellingsOf(value, kind).flatMap((spelling) => this.phrases.add(spelling, around, newValue) ?? []);
  }
}
