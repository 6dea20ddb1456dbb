export { artifactsIn } from "./artifacts.ts";
export { pageHtml } from "./page.ts";
export { withRecordedIds } from "./recorded-ids.ts";
export { pageSession } from "./session.ts";
export { SessionPool } from "./session-pool.ts";
