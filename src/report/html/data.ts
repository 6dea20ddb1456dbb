/** What the report's page is given, as JSON. The page's script imports these types, and nothing else of the package. */
import type { PageContent, PageText } from "./content-data.ts";
import type { PageSuite } from "./suite-data.ts";

export type Kind = "agent" | "model" | "tool" | "processing";

/** A link to another call, with the words for it. One without an id only counts those that are left out. */
export interface PageLink {
  words: string;
  id?: string;
  name: string;
  note?: string;
  handoff?: boolean;
}

/** A retrieved document or an evaluation result. Only `text` is recorded text. */
export interface PageArtifact {
  label: string;
  words: string;
  text?: PageText;
}

/** Calls are listed as a tree is read, each after the call that it runs in. */
export interface PageCall {
  id: string;
  kind: Kind;
  name: string;
  depth: number;
  /** Milliseconds, the start from that of its session. */
  start: number;
  duration: number;
  status?: "failed" | "interrupted";
  /** The role of its failure, in words. */
  failure?: string;
  tokens?: number;
  /** Equal for the calls of one parallel group, and those inside them. */
  group?: number;
  /** How many calls its own parallel group has. */
  parallel?: number;
  links: PageLink[];
  artifacts?: PageArtifact[];
  facts: [label: string, value: string][];
  spanIds: string[];
  /** Of the spans inside it that are no calls, such as HTTP requests. */
  otherSpanIds?: string[];
  input?: PageContent;
  output?: PageContent;
  error?: PageText;
  /** It has recorded text, for which the page has no room. */
  textLeftOut?: boolean;
}

export interface PageSession {
  id: string;
  name: string;
  /** Its session id with the `<application>_` that `name` lacks. Absent where the id had no such prefix. */
  recordedId?: string;
  traceIds?: string[];
  /** Of its spans that lie in no call. */
  otherSpanIds?: string[];
  /** Its application and case, and the names of what it calls, for searching. */
  keywords: string;
  /** The attributes that the user asked to keep. */
  kept?: [key: string, value: string][];
  /** Unix seconds. Absent where the times are made up. */
  start?: number;
  seconds?: number;
  tokens?: number;
  /** In words, with what it leaves out. */
  cost?: string;
  /** The evaluation results of the session itself. */
  artifacts?: PageArtifact[];
  failures: number;
  failed: boolean;
  /** Of all its calls, of which `calls` may be a part. */
  callCount: number;
  calls: PageCall[];
}

/** A session or one of its calls, by the ids of their nodes. The ids do not depend on what else the page holds. */
export interface PageTarget {
  session: string;
  call?: string;
}

export interface PageEntry {
  name: string;
  status: "passed" | "failed" | "unknown" | "warning";
  items: { text: string; target?: PageTarget }[];
  /** Of all its items, of which `items` may be a part. */
  count: number;
  remedy?: string;
}

export interface PageVerdict {
  status: "passed" | "failed" | "unknown";
  verdict: string;
  entries: PageEntry[];
}

export type Change = "added" | "removed";

/** Laid out. A box is given by its centre. */
export interface PageTopology {
  width: number;
  height: number;
  nodes: {
    kind: Kind;
    name: string;
    /** The name, wrapped. */
    lines: string[];
    note: string;
    /** Its first failed call, or else its first call. */
    target?: PageTarget;
    failed: boolean;
    change?: Change;
    x: number;
    y: number;
    width: number;
    height: number;
  }[];
  edges: {
    title: string;
    label: string;
    handoff: boolean;
    change?: Change;
    x: number;
    y: number;
    width: number;
    points: [number, number][];
  }[];
}

export interface PageData {
  title: string;
  hasContent: boolean;
  holdsText: boolean;
  /** Whether sessions or calls were left out. */
  isPartial: boolean;
  totals: [label: string, value: string, target?: PageTarget][];
  /** What the page leaves out, a sentence each. */
  omissions: string[];
  verification: PageVerdict;
  diff?: PageVerdict & {
    against: string;
    /** How many checks `entries` leaves out. */
    unlisted: number;
    added: PageEntry["items"];
    dropped: PageEntry["items"];
    divergences: PageEntry["items"];
  };
  suite?: PageSuite;
  topology: PageTopology;
  sessions: PageSession[];
}
