import { getHeapStatistics } from "node:v8";

export const MIB = 2 ** 20;

/**
 * The most bytes of one line, list element or protobuf file, after inflation. A file may hold any number of them.
 * A text is held up to five times while it is read, at two bytes a character, so a small heap lowers the limit.
 */
export const MAX_VALUE_BYTES: number = Math.min(256, Math.floor(getHeapStatistics().heap_size_limit / 12 / MIB)) * MIB;

/** The most objects, lists and members in one of them. Each takes up to a hundred bytes, however short its text. */
export const MAX_PARTS: number = MAX_VALUE_BYTES / 16;

/** The deepest nesting of one attribute value. Deeper JSON text counts as opaque, and a deeper OTLP value is refused. */
export const MAX_NESTING = 100;

export const TOO_DEEP = `an attribute is nested deeper than the limit of ${MAX_NESTING} levels; record it as JSON text`;

const ADVICE = `export one span a line${MAX_VALUE_BYTES < 256 * MIB ? ", or raise Node's --max-old-space-size" : ""}`;

export const TOO_LARGE = `one value is larger than the limit of ${MAX_VALUE_BYTES / MIB} MiB; ${ADVICE}`;

export const TOO_MANY_PARTS = `one value has more parts than the limit of ${MAX_PARTS}; ${ADVICE}`;
