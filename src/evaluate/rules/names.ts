import picomatch from "picomatch";

export type NameTest = (name: string) => boolean;

/** With `*`, `?`, `[a-z]` or `{a,b}`, a name in a rule is a pattern. It still matches itself. */
export function nameTest(pattern: string, ignoreCase = false): NameTest {
  const plain = (name: string): string => (ignoreCase ? name.normalize("NFKC").toLowerCase() : name);
  const wanted = plain(pattern);
  // Names are no paths, so a slash or a leading dot is a character like any other.
  const flat = (name: string): string => `_${name.replace(/[/\\\n\r]/g, "\u2215")}`;
  const matches = /[*?[{]/.test(wanted) ? picomatch(flat(wanted), { noextglob: true, nonegate: true }) : undefined;
  return (name) => plain(name) === wanted || (matches?.(flat(plain(name))) ?? false);
}

/** A forbidden name matches in any letter case, and also where a garbled name was cut after it. */
export function forbiddenTest(pattern: string): NameTest {
  const matches = nameTest(pattern, true);
  return (name) => matches(name.trim().replace(/…$/, ""));
}

/** Matches a name that any of the patterns matches, and so none if the list is empty. */
export function anyTest(patterns: readonly string[]): NameTest {
  const tests = patterns.map((pattern) => nameTest(pattern));
  return (name) => tests.some((test) => test(name));
}
