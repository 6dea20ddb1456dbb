import type { PageSuite } from "../src/report/html/suite-data.ts";
import { type Child, html, section } from "./dom.ts";

export function suite(data: PageSuite | undefined): Child {
  const items = data?.cases.map(({ name, status }) => html("li", {}, `${name}: ${status}`));
  return items && section("suite", "Cases", html("ul", {}, items));
}
