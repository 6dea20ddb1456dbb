/** Recorded text as the page is given it. Types only, because the page's script is checked without Node's types. */

/** A whole text, or the two ends of a long one with a sentence on what lies between them. */
export type PageText = string | { start: string; leftOut: string; end: string };

export interface PagePart {
  label?: string;
  text: PageText;
  /** Prose, data in a fixed-width font, or the placeholder of an image, a recording or a file. */
  form: "prose" | "data" | "media";
}

export interface PageMessage {
  role: string;
  parts: PagePart[];
}

/** Stands where messages are left out. */
export interface PageGap {
  leftOut: string;
}

/** Data, or a conversation. */
export type PageContent = PageText | (PageMessage | PageGap)[];
