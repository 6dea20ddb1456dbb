/** What is large enough to matter. */
import type { Direction } from "../../statistics/permutation.ts";
import type { TrajectoryMode } from "../result.ts";
import type { Feature } from "./features.ts";

export interface Limits {
  tokenTolerance: number;
  mode: TrajectoryMode;
}

/** A loop is at least this many calls more than is usual. */
export const LOOP_CALLS = 3;
/** A few more words in a short answer are a large share of it, and no growth that anyone pays for. */
const MIN_OUTPUT_GROWTH = 20;
/** The share of input tokens that come from the cache must fall by this many points, as well as by the tolerance. */
const MIN_CACHE_FALL = 0.1;

/** The direction in which a mode lets calls change. */
export function allowedDirection(mode: TrajectoryMode): Direction | undefined {
  return mode === "subset" ? -1 : mode === "in-order" || mode === "superset" ? 1 : undefined;
}

export function isAllowed({ kind, name }: Feature, direction: Direction, mode: TrajectoryMode): boolean {
  const isOfCalls = !["failures", "token_usage", "unsourced_arguments"].includes(kind.check ?? "") && name !== "score";
  return isOfCalls && allowedDirection(mode) === direction;
}

/** Whether a move from `before` to `now` would be a regression, if it is no chance. */
export function matters(feature: Feature, before: number, now: number, { tokenTolerance, mode }: Limits): boolean {
  const { scale, directions } = feature.kind;
  const direction = now > before ? 1 : -1;
  if (!(Math.abs(now - before) > 1e-9) || !directions.includes(direction) || isAllowed(feature, direction, mode))
    return false;
  if (scale === "share") return before - now >= MIN_CACHE_FALL && now < before * (1 - Math.min(tokenTolerance, 0.99));
  if (scale !== "tokens") return true;
  return now > before * (1 + tokenTolerance) && (feature.name !== "output" || now - before >= MIN_OUTPUT_GROWTH);
}
