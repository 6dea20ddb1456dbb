/** The gate's result as the page is given it. Types only, because the page's script is checked without Node's types. */

export interface PageSuite {
  cases: { name: string; status: string }[];
}
