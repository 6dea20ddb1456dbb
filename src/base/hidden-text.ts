/** Tells text that an emitter hid or cut from text that was recorded whole. */

/** Stands for a whole value. */
const PLACEHOLDER =
  /^(?:\*{3,}|redacted(?:-by-\w+)?|[<[(](?:\w+ )?(?:redacted|masked|filtered|hidden|omitted|scrubbed|not serializable)\b[^<>[\]]*[>\])])$/i;
/** What scrubbers of personal data put for a whole value, such as `<EMAIL_ADDRESS>` or `[PHONE_NUMBER]`. */
const MASK =
  /^[<[](?:[A-Z]+_)?(?:EMAIL|PHONE|CREDIT_CARD|SSN|IBAN|PERSON|IP_ADDRESS|LOCATION|PII)(?:_[A-Z\d_]+)?[>\]]$/;
/** Stands for a value or for a piece of one. */
const REDACTION = /__REDACTED__|[<[]\w*REDACTED[^<>[\]]{0,40}[>\]]/;
const TRUNCATION =
  /(?:[<[(][.… ]*(?:\d+ \w+ |content |output )?truncated\b[^<>[\]()]*[>\])]|(?:\.{3}|…) ?truncated)[.…\s]*$/i;
const OPENS_AS_JSON = /^\s*(?:\{\s*"|\[\s*[{"])/;
/** No placeholder or mark is longer. */
const MARK_LENGTH = 120;

/** It opens as JSON does, and ends within a string or with brackets open. */
export function isCutJson(text: string): boolean {
  if (!OPENS_AS_JSON.test(text)) return false;
  let open = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === "\\") at++;
    else if (char === '"') inString = !inString;
    else if (!inString) open += Number(char === "{" || char === "[") - Number(char === "}" || char === "]");
  }
  return open > 0;
}

function isHidden(text: string): boolean {
  if (text.length <= MARK_LENGTH && (PLACEHOLDER.test(text) || MASK.test(text))) return true;
  if (text.includes("REDACTED") && REDACTION.test(text)) return true;
  const tail = text.slice(-MARK_LENGTH);
  if (/truncated/i.test(tail) && TRUNCATION.test(tail)) return true;
  return OPENS_AS_JSON.test(text) && !/[}\]]\s*$/.test(tail.slice(-8)) && isCutJson(text);
}

/** Whether any text within a value is hidden or cut. The value's depth must be bounded. */
export function hasHiddenText(value: unknown): boolean {
  if (typeof value === "string") return isHidden(value);
  if (typeof value !== "object" || value === null) return false;
  if (Array.isArray(value)) return value.some(hasHiddenText);
  for (const key in value) {
    if (hasHiddenText((value as Record<string, unknown>)[key])) return true;
  }
  return false;
}
