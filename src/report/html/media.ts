/** Puts a placeholder, such as `[image/png, 48 KB]`, in the place of an encoded image, recording or file. */
import { isObject, type JsonObject } from "../../base/json.ts";

/** How common formats begin in base64. */
const SIGNATURES: [RegExp, string][] = [
  [/^iVBORw0KGg/, "image/png"],
  [/^\/9j\//, "image/jpeg"],
  [/^R0lGOD/, "image/gif"],
  [/^UklGR.{6}XRUJQ/, "image/webp"],
  [/^UklGR.{6}XQVZF/, "audio/wav"],
  [/^SUQz[A-B]/, "audio/mpeg"],
  [/^T2dnUw/, "audio/ogg"],
  [/^JVBERi0/, "application/pdf"],
  [/^UEsDB/, "application/zip"],
];

const TYPE_KEYS = ["media_type", "mediaType", "mime_type", "mimeType", "contentType", "content_type", "format"];
/** Where providers put the bytes, beside one of those keys. */
const DATA_KEYS = /^(data|bytes|content|blob|base64|b64_json|image|audio|file_data|source)$/;

/** With nothing else to tell, a shorter run of base64 may be a token or a key, which a reader wants to see. */
const MIN_UNMARKED = 1000;

function sizeText(bytes: number): string {
  if (bytes < 1000) return `${bytes} bytes`;
  return bytes < 999_500 ? `${Math.round(bytes / 1000)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

const placeholder = (type: string | undefined, bytes: number): string =>
  `[${type ?? "binary data"}, ${sizeText(bytes)}]`;

export const PLACEHOLDERS = /\[[\w.+/ -]{1,100}, [\d.]+ (?:bytes|KB|MB)\]/g;

const signatureOf = (base64: string): string | undefined => SIGNATURES.find(([start]) => start.test(base64))?.[1];

/** The index past the base64 that starts at `start`. It may be wrapped into lines, and escaped as in JSON. */
function base64End(text: string, start: number): number {
  const other = /[^\w+/-]/g;
  const wrap = /(?:\r?\n|(?:\\r)?\\n)(?=[\w+/-]{60}|[\w+/-]*={0,2}(?:[\r\n"'\\]|$))/y;
  for (let line = start, at = start; ; ) {
    other.lastIndex = at;
    const end = other.exec(text)?.index ?? text.length;
    wrap.lastIndex = end;
    if (text.startsWith("\\/", end)) at = end + 2;
    else if ([60, 64, 76].includes(end - line) && wrap.test(text)) at = line = wrap.lastIndex;
    else return end + (/^=*/.exec(text.slice(end, end + 2))?.[0].length ?? 0);
  }
}

const bytesIn = (base64: string): number => Math.floor((base64.replace(/\\[rn]|[\\\r\n=]/g, "").length * 3) / 4);

/** Long hexadecimal numbers, rules of dashes and sequences of letters use the same characters. */
const looksEncoded = (run: string): boolean =>
  run.length >= MIN_UNMARKED && [/[g-z]/, /[G-Z]/, /\d/].every((kind) => kind.test(run));

/** Finds data URLs and bare base64 anywhere in a text, also in JSON that is cut and in what Python prints. */
export function textWithoutMedia(text: string): string {
  const opening =
    /data:([\w.+-]{1,40}\\?\/[\w.+-]{1,80})?(?:;[\w=.%-]{1,200}){0,5};base64,|(?<![\w+/-])(?=[\w+/-]{40})/g;
  let [result, copied] = ["", 0];
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const start = match.index + match[0].length;
    const end = base64End(text, start);
    const run = text.slice(start, end);
    const type = match[1]?.replace("\\", "") ?? signatureOf(run);
    opening.lastIndex = end;
    if (run === "" || !(match[0] || type || looksEncoded(run))) continue;
    result += text.slice(copied, match.index) + placeholder(type, bytesIn(run));
    copied = end;
  }
  return result + text.slice(copied);
}

function statedType(object: JsonObject): string | undefined {
  const stated = TYPE_KEYS.map((key) => object[key]).find((value) => typeof value === "string");
  return stated !== undefined && /^(\w+\/[\w.+-]{1,80}|png|jpe?g|gif|webp|wav|mp[34]|pcm16|pdf|docx|xlsx)$/.test(stated)
    ? stated
    : undefined;
}

/** Node writes a Buffer and a Uint8Array with a number for each byte. */
function listedBytes(object: JsonObject): unknown[] | undefined {
  if (object.type === "Buffer" && Array.isArray(object.data)) return object.data;
  const bytes = 0 in object && 63 in object ? Object.values(object) : [];
  const isByte = (value: unknown): boolean => typeof value === "number" && value === (value & 255);
  return bytes.length > 0 && bytes.every(isByte) && signatureOfBytes(bytes) ? bytes : undefined;
}

const signatureOfBytes = (bytes: unknown[]): string | undefined =>
  signatureOf(Buffer.from(bytes.slice(0, 18).map(Number)).toString("base64"));

/** Python prints bytes as `b'\x89PNG…'`. */
function printedBytes(text: string): number | undefined {
  return /^b['"].{0,200}\\x[\da-f]{2}/s.test(text) ? text.replace(/\\x..|\\./g, ".").length - 3 : undefined;
}

/** `type` is what the object around the value says of its data. The value's depth must be bounded. */
export function withoutMedia(value: unknown, type?: string): unknown {
  if (typeof value === "string") {
    const printed = printedBytes(value);
    if (printed !== undefined) return placeholder(type, printed);
    // One word, such as a file's name, would pass for base64 too.
    const isEncoded = type && (value.length >= 64 || signatureOf(value)) && base64End(value, 0) === value.length;
    return isEncoded ? placeholder(type, bytesIn(value)) : textWithoutMedia(value);
  }
  if (Array.isArray(value)) return value.map((item) => withoutMedia(item));
  if (!isObject(value)) return value;
  const bytes = listedBytes(value);
  if (bytes) return placeholder(type ?? signatureOfBytes(bytes), bytes.length);
  const stated = statedType(value) ?? type;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, withoutMedia(item, DATA_KEYS.test(key) ? stated : undefined)]),
  );
}
