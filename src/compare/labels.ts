/** A label names what is called, for a baseline and its reader: `tool search`, or with its arguments `tool search #1f0c…`. */
import { quoted } from "../base/text.ts";
import type { CallKind } from "../behaviour/run.ts";

const DIGEST = / #[\da-f]{12}$/;

/** In place of an argument's path, which is never empty. */
export const SERVER = "";

export function labelFor(kind: CallKind, name: string): string {
  return `${kind} ${name}`;
}

export function withoutArguments(label: string): string {
  return label.includes("#") ? label.replace(DIGEST, "") : label;
}

export function partsOf(label: string): { kind: CallKind; name: string } {
  const space = label.indexOf(" ");
  return { kind: label.slice(0, space) as CallKind, name: label.slice(space + 1) };
}

export function inWords(label: string): string {
  const { kind, name } = partsOf(withoutArguments(label));
  const digest = DIGEST.exec(label)?.[0];
  return `${kind} ${quoted(name)}${digest ? ` with arguments${digest}` : ""}`;
}
