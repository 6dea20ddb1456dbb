/** Strings as SHACL sees them: lengths count code points, and patterns are those of XPath's `fn:matches`. */

export function lengthOf(text: string): number {
  let length = text.length;
  for (let at = 0; at < text.length; at++) {
    if ((text.codePointAt(at) as number) > 0xffff) length--;
  }
  return length;
}

/** What XML Schema's class escapes stand for, as members of a JavaScript class. */
const CLASS_ESCAPES: Partial<Record<string, string>> = {
  "\\d": "\\p{Nd}",
  "\\D": "\\P{Nd}",
  "\\s": "\\t\\n\\r ",
  "\\S": "\\0-\\x08\\v\\f\\x0e-\\x1f!-\\u{10ffff}",
  "\\w": "\\p{L}\\p{M}\\p{N}\\p{S}",
  "\\W": "\\p{P}\\p{Z}\\p{C}",
};

const TOKENS = /\\[pP]\{[^}]*\}|\\.|-\[|./gsu;

function checked(token: string, flags: string): string {
  if (/^\\([iIcC]|[pP]\{Is)/.test(token)) throw new SyntaxError(`${token} is not supported; list the characters`);
  // XPath's flag leaves these classes alone, and JavaScript's cannot.
  if (flags.includes("i") && /^\\[pP]\{L[ult]\}/.test(token))
    throw new SyntaxError(`${token} is not supported with the flag i`);
  return token === "\\-" ? "\\x2d" : token;
}

/** Takes a class from `rest`, which holds the tokens after its bracket, last one first. */
function takeClass(rest: string[]): string {
  let members = "";
  for (let token = rest.pop(); token !== undefined; token = rest.pop()) {
    if (token === "]") return `[${members}]`;
    if (token === "-[") {
      const subtracted = takeClass(rest);
      if (rest.pop() !== "]") break;
      return `(?:(?!${subtracted})[${members}])`;
    }
    members += CLASS_ESCAPES[token] ?? token;
    if (CLASS_ESCAPES[token] && rest.at(-1) === "-") members += `\\${rest.pop()}`;
  }
  throw new SyntaxError("a character class is not closed");
}

function translate(pattern: string, flags: string): string {
  const outsideClass = new Map([[".", flags.includes("s") ? "[^]" : "[^\\n\\r]"]]);
  if (flags.includes("m")) outsideClass.set("^", "(?<![^\\n])").set("$", "(?![^\\n])");
  if (flags.includes("x")) for (const space of " \t\n\r") outsideClass.set(space, "");
  const rest = (pattern.match(TOKENS) ?? []).map((token) => checked(token, flags)).reverse();
  let source = "";
  for (let token = rest.pop(); token !== undefined; token = rest.pop()) {
    if (token === "[" || token === "-[") source += token.slice(0, -1) + takeClass(rest);
    else source += CLASS_ESCAPES[token] ? `[${CLASS_ESCAPES[token]}]` : (outsideClass.get(token) ?? token);
  }
  return source;
}

/** Throws `SyntaxError` for a pattern that is invalid, or whose meaning JavaScript cannot keep. */
export function compilePattern(pattern: string, flags = ""): RegExp {
  if (/[^smixq]/.test(flags)) throw new SyntaxError("the flags are s, m, i, x and q");
  const source = flags.includes("q") ? pattern.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") : translate(pattern, flags);
  return new RegExp(source, flags.includes("i") ? "iu" : "u");
}
