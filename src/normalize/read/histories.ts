import { MIB } from "../../base/limits.ts";
import { opensWithResponse, toMessages } from "../../behaviour/messages.ts";
import { type Payload, readConversation, withMessages } from "./payload.ts";
import type { PromptReader } from "./prompts.ts";
import { asJson } from "./values.ts";

/** A list of messages that has been read, without its closing bracket. */
type History = [json: string, instructions: string | undefined, payload: Payload];

const MAX_CHARACTERS = 4 * MIB;
const MAX_HISTORIES = 1000;

/**
 * Reads the inputs of calls. Each model call repeats the messages of the one before, so where an input goes on from a
 * recent one, only the new messages are read. The result is that of `readConversation`, whatever came before.
 */
export class HistoryReader {
  readonly keepText: boolean;
  /** With lineage. An input then has its `prompt`, and all other text is kept until that is traced. */
  readonly prompts: PromptReader | undefined;
  /** By length, oldest first. */
  private readonly recent = new Map<number, History>();
  private size = 0;

  constructor(keepText: boolean, prompts?: PromptReader) {
    this.keepText = keepText;
    this.prompts = prompts;
  }

  read(raw: unknown, instructions: unknown): Payload {
    if (
      typeof raw !== "string" ||
      !raw.endsWith("}]") ||
      !(instructions === undefined || typeof instructions === "string")
    )
      return this.whole(raw, instructions);
    const payload = this.continued(raw, instructions) ?? this.whole(raw, instructions);
    const { text, systemPromptDigest, hash } = payload;
    if (hash) this.remember([raw.slice(0, -1), instructions, { text, systemPromptDigest, hash }]);
    return payload;
  }

  private whole(raw: unknown, instructions: unknown): Payload {
    const payload = readConversation(raw, this.keepText, instructions);
    if (this.prompts && payload.text) payload.text.prompt = this.prompts.read(payload);
    return payload;
  }

  private continued(raw: string, instructions: string | undefined): Payload | undefined {
    for (let end = raw.lastIndexOf("},") + 1; end > 1; end = raw.lastIndexOf("},", end - 2) + 1) {
      const [json, given, payload] = this.recent.get(end) ?? [];
      if (!payload?.hash || given !== instructions || json !== raw.slice(0, end)) continue;
      const rest = asJson(`[${raw.slice(end + 1)}`);
      const more = opensWithResponse(rest) ? undefined : toMessages(rest);
      // A session that is done has dropped its prompts.
      const prompt = payload.text?.prompt;
      if (!more || (this.prompts && !prompt)) return undefined;
      this.forget(end);
      const longer = withMessages(payload, payload.hash, more);
      if (prompt && longer.text) longer.text.prompt = this.prompts?.continued(prompt, more);
      return longer;
    }
    return undefined;
  }

  private remember(history: History): void {
    this.forget(history[0].length);
    this.recent.set(history[0].length, history);
    this.size += history[0].length + (history[1]?.length ?? 0);
    while (this.size > MAX_CHARACTERS || this.recent.size > MAX_HISTORIES)
      this.forget(this.recent.keys().next().value ?? 0);
  }

  private forget(length: number): void {
    const history = this.recent.get(length);
    if (history) this.size -= length + (history[1]?.length ?? 0);
    this.recent.delete(length);
  }
}
