/** Recorded text as the page is given it. Types only, because the page's script is checked without Node's types. */

export interface PageMessage {
  role: string;
  parts: { label?: string; text: string }[];
}

/** Text, or a conversation. */
export type PageContent = string | PageMessage[];
