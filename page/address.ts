/** What is open is in the address, so that Back works and a call can be linked to. */
import type { PageTarget } from "../src/report/html/data.ts";
import { type Child, html } from "./dom.ts";

export function addressOf({ session, call }: PageTarget): string {
  const ids = call === undefined ? [session] : [session, call];
  return `#${ids.map((id) => new URLSearchParams({ id }).toString().slice("id=".length)).join("/")}`;
}

export function targetOf(address: string): PageTarget | undefined {
  const [session, call] = address
    .slice(1)
    .split("/")
    .map((id) => new URLSearchParams(`id=${id}`).get("id"));
  return session ? { session, call: call || undefined } : undefined;
}

/** A link that opens a session or call and brings it into view. Without a target, only the children. */
export function linkTo(target: PageTarget | undefined, ...children: Child[]): Child {
  return target ? html("a", { href: addressOf(target) }, children) : children;
}
