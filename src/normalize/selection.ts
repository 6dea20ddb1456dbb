/** Which sessions of an input are wanted. A session is taken whole or not at all. */
import { crc32 } from "node:zlib";
import * as z from "zod";
import type { Micros } from "../spans/time.ts";
import type { SpanGroup } from "./span-groups.ts";

/** The `index`th of `count` parts, from 1. */
export interface Shard {
  index: number;
  count: number;
}

export const shardSchema: z.ZodType<Shard> = z
  .strictObject({ index: z.int().positive(), count: z.int().positive() })
  .refine(({ index, count }) => index <= count, "index is more than count");

/** CRC-32, because ClickHouse has it too: a query and a file split alike. */
export function isInShard({ id }: SpanGroup, shard: Shard | undefined): boolean {
  return !shard || crc32(id) % shard.count === shard.index - 1;
}

/** All that is given must hold, each for some span of the session. */
export interface Selection {
  /** A span starts at or after `from`, and before `to`. */
  from?: Micros;
  to?: Micros;
  /** An application id or a service name. */
  application?: string;
  /** A session's id, with or without its `<application>_`, or the id of a trace that has none. */
  session?: string;
}

export function isSelected({ id, spans }: SpanGroup, { from, to, application, session }: Selection): boolean {
  const isOf = (holds: (name: string | undefined) => boolean): boolean =>
    spans.some((span) => holds(span.application) || holds(span.service));
  return (
    spans.some(({ start }) => start >= (from ?? start) && (to === undefined || start < to)) &&
    (application === undefined || isOf((name) => name === application)) &&
    (session === undefined || id === session || isOf((name) => id === `${name}_${session}`))
  );
}
