import { logRows } from "../log-row.ts";
import type { Container } from "./container.ts";
import { fieldsOf } from "./plain/fields.ts";
import { instantOf } from "./plain/times.ts";

/** The JavaScript SDK's log record as JSON, which Gemini CLI writes between its spans. Some of its keys begin with `_`. */
export const sdkLogs: Container = {
  lists: [],
  recognises: (record) => "hrTime" in record || "hrTimeObserved" in record,
  rows(record) {
    const fields = fieldsOf(record);
    const time = (key: string): unknown => instantOf({ value: fields.get(key) }) ?? fields.get(key);
    return logRows({
      traceId: fields.get("spancontexttraceid"),
      spanId: fields.get("spancontextspanid"),
      name: fields.get("eventname"),
      time: time("hrtime"),
      observedTime: time("hrtimeobserved"),
      attributes: record.attributes,
      body: fields.get("body"),
    });
  },
};
