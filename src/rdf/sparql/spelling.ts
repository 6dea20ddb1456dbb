/** Spells tokens so that `oxigraph` reads them as SPARQL defines. */

/** It moves a filter into a sub-select without a LIMIT, where it sees variables that are not returned. */
export const NO_LIMIT = 2 ** 32 - 1;

/** It refuses a space after CONCAT and COALESCE. */
export function spaced(words: string[]): string {
  return words.map((word, at) => (word === "(" && /^[A-Z]/.test(words[at - 1] ?? "") ? word : ` ${word}`)).join("");
}

const ENDS_A_SUM = /^(,|;|&&|\|\||[<>!]?=|<|>|IN|NOT|AS|DISTINCT)$/;

/** An operator that follows another is a sign. */
function fromTheLeft(items: string[], operator: RegExp, operand: (items: string[]) => string): string {
  const at = items.findLastIndex((item, index) => operator.test(item) && /[^-+*/]/.test(items[index - 1] ?? ""));
  if (at < 0) return operand(items);
  return `( ${fromTheLeft(items.slice(0, at), operator, operand)} ${items[at]} ${operand(items.slice(at + 1))} )`;
}

function sumOf(items: string[]): string {
  // In `?a -1` the sign is an operator.
  const apart = items.flatMap((item, at) =>
    at > 0 && /^[+-][\d.]/.test(item) ? [item.charAt(0), item.slice(1)] : item,
  );
  return fromTheLeft(apart, /^[+-]$/, (term) => fromTheLeft(term, /^[*/]$/, spaced));
}

/** It takes `10 - 2 - 3` for 11, and `8 / 2 * 2` for 2. So each operation in the brackets of `words` gets its own. */
export function withExplicitOrder(words: string[]): string {
  const open: { done: string[]; sum: string[] }[] = [{ done: [], sum: [] }];
  for (const word of words) {
    const { done, sum } = open.at(-1) as (typeof open)[number];
    if (word === "(") open.push({ done: [], sum: [] });
    else if (word === ")") {
      open.pop();
      const outer = open.at(-1)?.sum as string[];
      const name = /^[A-Z]\w*$/.test(outer.at(-1) ?? "") ? outer.pop() : "";
      outer.push(`${name}( ${done.join(" ")} ${sumOf(sum)} )`);
    } else if (open.length > 1 && ENDS_A_SUM.test(word)) done.push(sumOf(sum.splice(0)), word);
    else sum.push(word);
  }
  return open[0]?.sum.join(" ") ?? "";
}
