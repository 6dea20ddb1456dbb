export const MIB = 2 ** 20;

/** The most bytes of one line, list element or protobuf file, after inflation. A file may hold any number of them. */
export const MAX_VALUE_BYTES = 256 * MIB;

/** The deepest nesting of one attribute value. Deeper JSON text counts as opaque, and a deeper OTLP value is refused. */
export const MAX_NESTING = 100;

export const TOO_DEEP = `an attribute is nested deeper than the limit of ${MAX_NESTING} levels; record it as JSON text`;

export const TOO_LARGE = `one value is larger than the limit of ${MAX_VALUE_BYTES / MIB} MiB; export one span a line`;
