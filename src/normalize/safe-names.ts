/**
 * What may be shown where no recorded text is promised. Programs put prompts, queries and addresses into span names, error
 * types and the like, so each function keeps only what is known to be safe.
 */

const LEFT_OUT = "…";

/** The words that libraries name their spans, errors and stop reasons with. */
const WORDS = new Set(
  `a abort aborted access action add adk agent agents ai already an and anthropic api argument arguments assistant async attempt auth
  authentication aws azure bad batch bedrock begin blocked body branch build cache call callback calls cancel canceled cancelled chain
  channel chat check checkpoint claude cli client close code command commit completion completions compiled condition conditional
  config conflict connect connection consume content context continue conversation count create crew crewai custom data db deadline
  decision default del delete denied dispatch dns do document documents done edge embed embedding embeddings end engine error
  evaluate evaluation event exceeded exception exchange exec execute execution executor exhausted exists expired failed failure
  fetch file filter final find finish flow flush for forbidden format found from fs function gateway gemini gen generate generation
  get google goto graph group grpc guardrail handle handler handoff head health healthz hook http https index init initialize input
  insert insufficient interaction internal invalid invocation invoke iteration job json kickoff lambda lang langchain langgraph length
  limit list llm load log lookup loop main malformed many max mcp memory merged message messages metrics middleware missing model
  network new next no node not notification notifications object of ok on open openai operation options other out output overloaded
  parallel parse parser passthrough patch pause permission ping pipeline plan post pre precondition predict pregel prepare process
  processor prompt prompts provider publish put query queue quota rate read ready receive redis refused rejected request requests reset resolve
  resource resources response responses result retrieval retrieve retriever retry rollback root route router rpc run runnable runner
  running save scan schema search select send sequence server service session set should span sql start state status step stop store
  stream structured supported task tasks tcp template test text timed timeout tls to token tokens too tool tools trace transaction
  transform turn type unauthenticated unauthorized unavailable unexpected unknown unsupported update upsert use user validate
  validation value vertex wait with worker workflow wrapper write`.split(/\s+/),
);

const WORD = /[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\s_.:/()[\]{}-]/g;
const MAX_LENGTH = 80;

/** How many characters at the start of a text are known words and the marks between them. */
function knownLength(text: string): number {
  let length = 0;
  for (const { 0: word, index } of text.slice(0, MAX_LENGTH + 1).matchAll(WORD)) {
    if (!WORDS.has(word.toLowerCase())) return length;
    length = index + word.length;
  }
  return text.length <= MAX_LENGTH ? text.length : length;
}

function isKnown(text: string): boolean {
  return WORDS.has(text) || text === "tool_call" || knownLength(text) === text.length;
}

/** `GET /health` stays, `GET /users/ann@example.com` becomes `GET /…`, and `Write to Ann.task` becomes `Write to ….task`. */
export function safeSpanName(name: string): string {
  const length = knownLength(name);
  if (length === name.length) return name;
  const [mark = ""] = /^[ ./]{0,2}/.exec(name.slice(length)) ?? [];
  const [suffix = ""] = /\.(task|workflow|agent|tool|chat|run)$/.exec(name) ?? [];
  return name.slice(0, length) + mark + LEFT_OUT + suffix;
}

/** What looks like a program's name for a thing, and not like recorded text. */
export const isIdentifier = (text: string): boolean => /^[A-Za-z_][A-Za-z_./-]{0,60}$/.test(text);

const ERROR_CLASS =
  /^([a-z_][a-z\d_]*\.|[A-Z][A-Za-z]*\.)*[A-Za-z_]*(Error|Exception|Failure|Fault|Timeout|Exit|Interrupt|Exceeded|Warning)$/;
const ERROR_CODE = /^(-?\d{1,5}|(E[A-Z]{3,14}|ERR(_[A-Z]+)+))(?=$|:)/;

/** A class, a status, a system's code or known words. Of `ENOENT:/home/ann/tax.pdf`, the code. */
export function safeErrorType(type: string | undefined): string | undefined {
  if (type === undefined || isKnown(type) || (type.length <= 2 * MAX_LENGTH && ERROR_CLASS.test(type))) return type;
  return ERROR_CODE.exec(type)?.[0] ?? "_OTHER";
}

export function safeFinishReason(reason: string | undefined): string | undefined {
  return reason === undefined || isKnown(reason) ? reason : "other";
}

const NAME = /^[=@]?[\p{L}\p{M}\p{N}_.:/+#$&-]{1,128}( [\p{L}\p{M}\p{N}_.-]{1,40}){0,3}$/u;

/** A name that a model or a span's title made up: `lookup({"ssn": 1})` becomes `lookup…`. */
export function safeCallName(name: string): string {
  return NAME.test(name)
    ? name
    : (/^[\p{L}_][\p{L}\p{N}_-]{0,63}(?=[^\p{L}\p{N} @._-])/u.exec(name)?.[0] ?? "") + LEFT_OUT;
}

const NAMING_KEY =
  /(^|[._-])(case|testcase|test|scenario|task|suite|example|sample|item|fixture|spec|name|id|nodeid|key|slug|title|label|number|index|type|kind|category|variant|intent|route|workflow|flow|feature|version|environment)$/i;

/** Whether an attribute's key says that it holds a name, where any other could hold a prompt. */
export function holdsName(key: string): boolean {
  return (
    NAMING_KEY.test(key.replace(/(?<=[a-z])(?=[A-Z])/g, "_")) &&
    !/(^|\.)(inputs?|outputs?|args|arguments)(\.|$)/.test(key)
  );
}
