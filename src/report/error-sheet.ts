import { printable } from "../base/text.ts";
import type { Sheet } from "./sheet.ts";

/** Stands for the result of a command that stopped before it had one. */
export function errorSheet(command: string, reason: string): Sheet {
  return {
    command,
    status: "unknown",
    context: [],
    entries: [{ name: command, status: "unknown", messages: [printable(reason)] }],
    verdict: "COULD NOT EVALUATE",
    result: { passed: false, ok: false, error: reason },
  };
}
