/** Paths into a tool call's arguments, such as `flights.0.flight_number`. */

/** The path of the arguments as a whole. */
export const ALL_ARGUMENTS = ".";

function keysOf(path: string): string[] {
  return path === ALL_ARGUMENTS ? [] : path.split(".");
}

/** Whether a value at `path` is the one that `pattern` names, or lies inside it. On either side, `*` is any one key. */
export function isWithin(path: string, pattern: string): boolean {
  const [keys, wanted] = [keysOf(path), keysOf(pattern === "*" ? ALL_ARGUMENTS : pattern)];
  return wanted.length <= keys.length && wanted.every((key, at) => key === keys[at] || key === "*" || keys[at] === "*");
}
