import { keyOf, nodeId } from "../graph/ids.ts";
import type { AnyNode } from "../graph/types.ts";

/** A session's name lacks the `<application>_` of its recorded id, but its node's id derives from the whole. `undefined` where nothing was cut off. */
export function recordedIdOf({ id, application, sessionId }: AnyNode): string | undefined {
  const prefixed = `${application}_${sessionId}`;
  return id === nodeId("session", keyOf("session", prefixed)) ? prefixed : undefined;
}
