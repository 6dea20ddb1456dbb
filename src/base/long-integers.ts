/**
 * Parsing turns an integer beyond 2^53 into a string, which keeps its digits but not its type. To get the type back, mark
 * such integers before parsing and unmark the JSON that is written afterwards. The mark is a run of digits, so a marked
 * integer is still a number, also in JSON within a JSON string.
 */
const MARK = "907163528419073625184950";

export function markLongIntegers(text: string): string {
  return text.replace(/([:,[](?:\s|\\+[nrt]){0,200}-?)([1-9]\d{15,400})(?![\d.eE])/g, (whole, before, digits) =>
    Number.isSafeInteger(Number(digits)) ? whole : before + MARK + digits,
  );
}

export function unmarkLongIntegers(text: string): string {
  return text.includes(MARK) ? text.replace(new RegExp(`"(-?)${MARK}(\\d+)"`, "g"), "$1$2").replaceAll(MARK, "") : text;
}
