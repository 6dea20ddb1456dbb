/** Tells identifiers, which a model cannot work out, from the values that it can. */

export type ValueKind = "email" | "location" | "code" | "street" | "number" | "text";

const MAX_IDENTIFIER_LENGTH = 2000;

const MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}";
const UNIT =
  "st|nd|rd|th|[ap]m|[nmµ]?s|secs?|mins?|h|hrs?|d|w|y|(?:second|minute|hour|day|night|week|month|year|star|bit)s?|mo|" +
  "[kmgt]i?b?|[mck]m|mi|ft|in|[mk]g|lbs?|oz|m?l|px|pt|r?em|dpi|fps|[kmg]?hz|k?wh?|mph|x|p|usd|eur|gbp";
/** Dates, times, spans of time, quantities, sizes, versions and ranges of cells. */
const WORKED_OUT = new RegExp(
  `^(?:${[
    String.raw`\d{4}-?\d\d-?\d\d[t_]\d[\d:.]*(?:z|[+-][\d:]+)?(?:/.*)?`,
    String.raw`[\d:.]+(?:[ap]m|z)(?:-[\d:.]+[ap]m)?`,
    String.raw`(?:\d{1,4}[-/.]?)?${MONTH}(?:[-/.]?\d{1,4}){0,2}`,
    String.raw`(?:fy)?\d{2,4}[-_/]?[qhw]\d\d?(?:-\d)?|[qh]\d[-_/]?(?:fy)?\d{2,4}|fy[-_]?\d{2,4}`,
    String.raw`(?:utc|gmt)[+-][\d:]+`,
    String.raw`p(?:\d+[ymwd])*(?:t(?:\d+[hms])+)?`,
    String.raw`(?:now|last|past|next)?[-+_]?(?:\d+(?:\.\d+)?[-_]?(?:${UNIT})){1,3}`,
    String.raw`\d+(?:x\d+)+|[-+]?[\d.]+e[-+]?\d{1,3}`,
    String.raw`v\d+(?:\.\d+)*|v?\d+\.\d+\.\d+-[a-z]+[.\d]*`,
    String.raw`[a-z]{1,2}\d+:[a-z]{1,2}\d+`,
  ].join("|")})$`,
  "i",
);
/** None of those is longer. */
const MAX_WORKED_OUT_LENGTH = 60;

/** Words with a small number, such as `utf-8`, `python3`, `us-east-1`, `gpt-4o` and `sha256`. */
const TERM = /^(?:[a-z]+(?:[-_.]?\d{1,2}[a-z]?)?(?:[-_.][a-z]+)*(?:[-_.]\d{1,2})?|(?:sha|aes|iso|rfc|utf|cp)-?[\d-]+)$/;
const EMAIL = /^(?:mailto:)?[\p{L}\p{N}_.+'-]+@[\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)+$/u;
const URL_OR_PATH =
  /^(?:[a-z][a-z\d+.-]*:\/\/.|www\.|(?:~|\.{1,2})?\/[^/]+[/.][^/]|[a-z]:\\.|[\w.-]+[/\\].*\.[a-z]\w{0,4}$)/i;
const IP_ADDRESS = /^\d{1,3}(?:\.\d{1,3}){3}(?:[:/]\d+)?$/;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** These match a name in snake case. */
const ID_KEY = /(?:^|_)(?:id|uuid|guid|ref|reference|sku|pnr|number|no|code)s?$/;
const LOCATION_KEY = /(?:^|_)(?:\w*path|file|filename|file_name|dir|directory|folder|url|uri|host|hostname|domain)s?$/;
const TEXT_KEY =
  /(?:^|_)(?:q|query|queries|search|keywords?|terms?|pattern|regex|glob|expression|formula|command|cmd|script|sql|text|string|content|body|message|subject|title|summary|description|comment|notes?|reason|thought|prompt|question|answer|format|model|version)$/;
const MADE_UP_KEY =
  /idempoten|nonce|correlation|^client_(?:request_)?token$|^(?:new|output|out|save|dest|destination)_(?:file_?)?(?:name|path|file|dir|branch|password)$|^save_(?:as|to)$/;
const CREATES = /(?:^|_)(?:create|write|save|new|make|mkdir|touch|generate|export|register|put|store)(?:_|$)/;
const NAMES_WHAT_IS_CREATED =
  /^(?:id|key|name|slug|branch|password|username|(?:file_?|dir_?)?path|file(?:_?name)?|dir(?:ectory)?)$/;

function snakeCase(name: string): string {
  return /^[a-z_]*$/.test(name) ? name : name.replace(/(?<=[a-z\d])(?=[A-Z])|[\s.-]+/g, "_").toLowerCase();
}

function isCode(value: string, key: string): boolean {
  if (!/^[#@]?\w[\w.:/+=#|-]*$/.test(value) || !/[a-z]/i.test(value)) return false;
  const isIdKey = ID_KEY.test(key);
  if (!/\d/.test(value)) {
    // A status code or a language code is a word.
    if (key.endsWith("code")) return /^[A-Z]{6}$/.test(value);
    return isIdKey && /^[A-Z]{5,}$|[A-Za-z][_-][A-Za-z]/.test(value);
  }
  const isShort = value.length <= MAX_WORKED_OUT_LENGTH;
  if (/(?:^|_)ids?$/.test(key)) return !isShort || !/^\d{4}-\d\d-\d\dT/.test(value);
  if (!isShort) return true;
  return (
    !WORKED_OUT.test(value) &&
    (isIdKey || (value.length >= 4 && !TERM.test(value) && !/^(?:UTF|SHA|ISO)-?[\d-]+$/.test(value)))
  );
}

/** `name` is that of the argument that holds the value. It decides where the value's form alone does not. */
export function kindOf(value: string, name = ""): ValueKind {
  if (value.length > MAX_IDENTIFIER_LENGTH) return "text";
  if (/^[-+]?\d+(?:\.\d+)?$/.test(value)) return "number";
  const key = snakeCase(name);
  if (/\s/.test(value)) {
    if (/(?:address|street)(?:_?line)?_?1?$/.test(key) && /^\d+\w? \p{L}/u.test(value)) return "street";
    return LOCATION_KEY.test(key) && /^(?:~?\/|[a-z]:\\)[^*\n]+$/i.test(value) ? "location" : "text";
  }
  if (EMAIL.test(value)) return "email";
  if (value.includes("*")) return "text";
  if (URL_OR_PATH.test(value) || IP_ADDRESS.test(value)) return "location";
  if (LOCATION_KEY.test(key) && /\w[./\\]\w/.test(value)) return "location";
  return UUID.test(value) || isCode(value, key) ? "code" : "text";
}

/** Whether the model is meant to write the argument itself: free text, or the name of something new. */
export function isMadeUp(tool: string, name: string): boolean {
  const [key, action] = [snakeCase(name), snakeCase(tool)];
  if (TEXT_KEY.test(key) || MADE_UP_KEY.test(key)) return true;
  if (!CREATES.test(action)) return false;
  // `create_ticket` makes up `ticket_id`, and not `customer_id`.
  const thing = /^(\w+)_(?:id|name)$/.exec(key)?.[1];
  return NAMES_WHAT_IS_CREATED.test(key) || (thing !== undefined && action.endsWith(`create_${thing}`));
}

const PARTS = new RegExp(
  [
    // URLs and paths, which are looked ahead at so that the ids within them are found too.
    String.raw`(?<![\w/:.~-])(?=((?:https?:/|[~.]?)/[^\s"'<>()[\]{},;]{3,300}))`,
    // Words with a digit or an inner mark.
    String.raw`(?<![\w@.+-])(?=[A-Za-z-]*(?:[\d_@+]|\.\w))([\w@.+-]+(?:,\d{3}(?:\.\d+)?)*)`,
    // Names of two words, codes in capitals, and stretches of the scripts that have no spaces.
    String.raw`(?<![\wÀ-ÿ])(?=([A-ZÀ-Þ][a-zß-ÿ]{1,30} [A-ZÀ-Þ][a-zß-ÿ]{1,30}))`,
    String.raw`\b([A-Z]{6,})\b|([\u3040-\ud7ff\u0e00-\u0eff]{8})`,
  ].join("|"),
  "g",
);

/** Years, dates, times and small numbers stand in many texts by chance. */
function isDistinctive(word: string): boolean {
  if (/[a-z]/i.test(word)) return kindOf(word) !== "text" || (word.length >= 6 && /[a-z]{2}[._][a-z]{2}/i.test(word));
  return word.replace(/\D/g, "").length >= 4 && !/^(?:19|20)\d\d(?:-\d\d){0,2}$/.test(word);
}

/** The values within a text that are unlikely to stand in another by chance. */
export function distinctivePartsOf(text: string): Set<string> {
  const parts = new Set<string>();
  for (const [, location, word, name, capitals, stretch] of text.matchAll(PARTS)) {
    const part = location ?? word ?? name ?? capitals ?? stretch ?? "";
    if (part.length > MAX_IDENTIFIER_LENGTH) continue;
    const bare = location || word ? part.replace(/^[-+.@]+(?=\w)|[-+.@:!?]{1,5}$/g, "") : part;
    if (!(location || word) || isDistinctive(bare)) parts.add(bare);
  }
  return parts;
}

/** Whether an object's key is a name from a schema. Any other may be a value, and so recorded text. */
export function isFieldName(key: string): boolean {
  return /^[$_]{0,2}[A-Za-z][A-Za-z_-]{0,40}\d?$/.test(key) && !/^[A-Z][A-Z_-]{2,}\d?$|^[A-Z]\d$|-\d$/.test(key);
}
