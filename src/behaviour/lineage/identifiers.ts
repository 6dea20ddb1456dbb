/** Tells identifiers, which a model cannot work out, from the values that it can. */

export type ValueKind = "email" | "location" | "code" | "street" | "number" | "text";

const MAX_IDENTIFIER_LENGTH = 2000;

const MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}";
const UNIT =
  "st|nd|rd|th|[ap]m|[nmµ]?s|secs?|mins?|h|hrs?|d|w|y|(?:second|minute|hour|day|night|week|month|year|star|bit)s?|mo|" +
  "[kmgt]i?b?|[mck]m|mi|ft|in|[mk]g|lbs?|oz|m?l|px|pt|r?em|dpi|fps|[kmg]?hz|k?wh?|mph|x|p|usd|eur|gbp";
/** Dates, times, spans of time, quantities, sizes, versions, ranges of cells and key presses. */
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
    String.raw`(?:(?:control|ctrl|alt|shift|meta|cmd)\+)+\w+`,
  ].join("|")})$`,
  "i",
);
/** None of those is longer. */
const MAX_WORKED_OUT_LENGTH = 60;

/** Words with a small number, such as `utf-8`, `python3`, `us-east-1`, `gpt-4o` and `sha256`. */
const TERM = /^(?:[a-z]+(?:[-_.]?\d{1,2}[a-z]?)?(?:[-_.][a-z]+)*(?:[-_.]\d{1,2})?|(?:sha|aes|iso|rfc|utf|cp)-?[\d-]+)$/;
const PACKAGE_VERSION = /^@?[a-z][\w./-]*(?:@|==)v?\d+(?:\.\d+){0,2}$/i;
const EMAIL = /^(?:mailto:)?[\p{L}\p{N}_.+'-]+@[\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)+$/u;
const URL_OR_PATH =
  /^(?:[a-z][a-z\d+.-]*:\/\/.|www\.|(?:~|\.{1,2})?\/[^/]+[/.][^/]|[a-z]:\\.|[\w.-]+[/\\].*\.[a-z]\w{0,4}$)/i;
const IP_ADDRESS = /^\d{1,3}(?:\.\d{1,3}){3}(?:[:/]\d+)?$/;
export const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** These match a name in snake case. */
const ID_KEY = /(?:^|_)(?:id|uuid|guid|ref|reference|sku|pnr|number|no|code)s?$/;
const LOCATION_KEY = /(?:^|_)(?:\w*path|file|filename|file_name|dir|directory|folder|url|uri|host|hostname|domain)s?$/;
const TEXT_KEY =
  /(?:^|_)(?:q|query|queries|search|keywords?|terms?|pattern|regex|glob|expression|formula|command|cmd|script|sql|text|string|content|body|message|subject|title|summary|description|comment|notes?|reason|thought|prompt|question|answer|format|model|version|str|replacement|selector|xpath|colou?r|locale)$/;
const MADE_UP_KEY =
  /idempoten|nonce|correlation|^client_(?:request_)?token$|^(?:new|output|out|save|dest|destination)_(?:file_?)?(?:name|path|file|dir|branch|password)$|^save_(?:as|to)$/;
const COMMAND_KEY = /(?:^|_)(?:command|cmd|script)$/;
const COPIES = /(?:^|_)(?:move|copy|rename)_(?:file|dir|directory|folder)s?$/;
/** In `get_store` and `list_new_orders`, nothing is created. */
const USES = /(?:^|_)(?:get|list|read|find|search|fetch|delete|cancel)_/;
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
  if (PACKAGE_VERSION.test(value)) return "text";
  if (EMAIL.test(value)) return "email";
  if (value.includes("*")) return "text";
  if (URL_OR_PATH.test(value) || IP_ADDRESS.test(value)) return "location";
  if (LOCATION_KEY.test(key) && /\w[./\\]\w/.test(value)) return "location";
  return UUID.test(value) || isCode(value, key) ? "code" : "text";
}

/** A model can work out a number, unless it is a long one that names something. */
export function isIdentifier(value: string, kind: ValueKind, name: string): boolean {
  if (kind === "number") return /^\d{5,}$/.test(value) && /(?:^|_)ids?$/.test(snakeCase(name));
  return kind !== "text";
}

export function isFreeText(name: string): boolean {
  return TEXT_KEY.test(snakeCase(name));
}

/** The files that a shell command writes. */
export function filesWrittenBy(value: string, name: string): string[] {
  if (!COMMAND_KEY.test(snakeCase(name))) return [];
  const targets = value.matchAll(/(?:>|\s(?:-o|--output)[ =]|\b(?:tee|touch|mkdir)(?: -\w+)? ) ?["']?([\w~./\\-]+)/g);
  return Array.from(targets, ([, file = ""]) => file);
}

/** The identifiers of a value that is nothing but a list or a range of them, as the recipients of a mail are. */
export function identifiersListedIn(value: string, name: string): string[] | undefined {
  if (value.length > MAX_IDENTIFIER_LENGTH || !/[,;<]|\.\./.test(value) || isFreeText(name)) return undefined;
  const range = /^([\da-f]{7,64})\.{2,3}([\da-f]{7,64})$/.exec(value);
  if (range) return range.slice(1);
  const items = value.split(/[,;]/).map((item) => /^[^<>]{0,60}<([^<>]+@[^<>]+)>\s*$/.exec(item)?.[1] ?? item.trim());
  const areAll = (kind: ValueKind): boolean => items.every((item) => kindOf(item, name) === kind);
  // A list of codes under any other key may be one of columns or options.
  return areAll("email") || (ID_KEY.test(snakeCase(name)) && areAll("code")) ? items : undefined;
}

/** Whether an argument names something new, so that the model is meant to make it up. */
export function namesSomethingNew(tool: string, name: string): boolean {
  const [key, action] = [snakeCase(name), snakeCase(tool)];
  if (MADE_UP_KEY.test(key) || (COPIES.test(action) && /^(?:destination|dest|dst|target|to)(?:_path)?$/.test(key)))
    return true;
  if (!CREATES.test(action) || USES.test(action)) return false;
  // `create_ticket` makes up `ticket_id`, and not `customer_id`.
  const thing = /^(\w+)_(?:id|name)$/.exec(key)?.[1];
  return NAMES_WHAT_IS_CREATED.test(key) || (thing !== undefined && action.endsWith(`create_${thing}`));
}

/** A word with a capital, in Latin-1. One letter outside ASCII would double the memory that the built code takes to load. */
const NAME = String.raw`[A-Z\xc0-\xde][a-z\xdf-\xff]{1,30}`;

const PARTS = new RegExp(
  [
    // URLs and paths, which are looked ahead at so that the ids within them are found too.
    String.raw`(?<![\w/:.~-])(?=((?:https?:/|[~.]?)/[^\s"'<>()[\]{},;]{3,300}))`,
    // Words with a digit or an inner mark.
    String.raw`(?<![\w@.+-])(?=[A-Za-z-]*(?:[\d_@+]|\.\w))([\w@.+-]+(?:,\d{3}(?:\.\d+)?)*)`,
    // Names of two words, codes in capitals, and stretches of the scripts that have no spaces.
    String.raw`(?<![\w\xc0-\xff])(?=(${NAME} ${NAME}))`,
    String.raw`\b([A-Z]{6,})\b|([\u3040-\ud7ff\u0e00-\u0eff]{8})`,
  ].join("|"),
  "g",
);

/** Years, dates, times and small numbers stand in many texts by chance. */
function isDistinctive(word: string): boolean {
  if (/[a-z]/i.test(word)) return kindOf(word) !== "text" || (word.length >= 6 && /[a-z]{2}[._][a-z]{2}/i.test(word));
  return word.replace(/\D/g, "").length >= 4 && !/^(?:19|20)\d\d(?:-\d\d){0,2}$/.test(word);
}

/** Keys, passwords and card numbers, also where they are glued to other words. */
const SECRETS = new RegExp(
  [
    String.raw`(?<![A-Za-z\d])((?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{7,}|(?=(?:[a-z]*[A-Z]){5})(?=[A-Z]*[a-z])[A-Za-z]{16,})`,
    String.raw`(?<!\S)(?=(\w{1,30}[!#$%&*@^]\w{1,30}[!#$%&*^][\w!#$%&*@^]{1,30}))`,
    String.raw`(?<![\w.-])(\d{3,4}(?: \d{3,6}){1,4})(?![\w-])`,
  ].join("|"),
  "g",
);

/** The values within a text that are unlikely to stand in another by chance. */
export function distinctivePartsOf(text: string): Set<string> {
  const parts = new Set<string>();
  for (const [, location, word, name, capitals, stretch] of text.matchAll(PARTS)) {
    const part = location ?? word ?? name ?? capitals ?? stretch ?? "";
    if (part.length > MAX_IDENTIFIER_LENGTH) continue;
    const bare = location || word ? part.replace(/^[-+.@]+(?=\w)|[-+.@:!?]{1,5}$/g, "") : part;
    if (!(location || word) || isDistinctive(bare)) parts.add(bare);
  }
  for (const [, key, password, digits] of text.matchAll(SECRETS))
    if (key === undefined || key.length > MAX_WORKED_OUT_LENGTH || !WORKED_OUT.test(key))
      parts.add(key ?? password ?? digits ?? "");
  return parts;
}

/** Whether an object's key is a name from a schema. Any other may be a value, and so recorded text. */
export function isFieldName(key: string): boolean {
  return /^[$_]{0,2}[A-Za-z][A-Za-z_-]{0,40}\d?$/.test(key) && !/^[A-Z][A-Z_-]{2,}\d?$|^[A-Z]\d$|-\d$/.test(key);
}
