export { artifactsIn } from "./artifacts.ts";
export { pageHtml } from "./page.ts";
export { pageSession } from "./session.ts";
export { SessionPool } from "./session-pool.ts";
