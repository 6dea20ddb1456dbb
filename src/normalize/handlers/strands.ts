/** What Strands adds to the GenAI conventions. */
import { type Dialect, flag } from "./handler.ts";

export const strands: Dialect = {
  name: "strands",
  notProvider: /^strands-agents$/,
  fields: {
    call: { interrupted: [flag("strands.cancellation.type")] },
    agent: { cumulativeUsage: [({ scope }) => /\bstrands\b/.test(scope) || undefined] },
  },
  housekeeping: [{ name: "execute_event_loop_cycle" }],
};
