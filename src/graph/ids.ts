import { hash } from "node:crypto";
import { labelOf } from "../base/text.ts";
import type { AnyEdge } from "./types.ts";

/** 96 bits of a hash over `parts`: the same for the same input, and safe in an IRI. */
export function keyOf(...parts: (string | undefined)[]): string {
  return hash("sha256", JSON.stringify(parts)).slice(0, 24);
}

export function isOwnId(id: unknown): boolean {
  return typeof id === "string" && /^[a-z]+-[0-9a-f]{24}$/.test(id);
}

/** The prefix keeps ids apart across types. Programs must treat the whole id as opaque. */
export function nodeId(prefix: string, key: string): string {
  return `${prefix}-${key}`;
}

/** Stands for the name of a case that may be recorded text. */
export function digestOfCase(name: string): string {
  return `#${keyOf(name).slice(0, 12)}`;
}

export const edgeId = (edge: AnyEdge): string => [edge.from_id, edge.edge_type, edge.to_id].map(labelOf).join(" ");
