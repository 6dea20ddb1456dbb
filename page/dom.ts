/** A string is always a text node, and never markup. */
export type Child = Node | string | false | undefined | Child[];

type Attributes = Record<string, string | number | boolean | undefined>;

export function fill<T extends Element>(element: T, ...children: Child[]): T {
  const add = (child: Child): void => {
    if (Array.isArray(child)) child.forEach(add);
    else if (child) element.append(child);
  };
  element.replaceChildren();
  add(children);
  return element;
}

function dress<T extends Element>(element: T, attributes: Attributes, children: Child[]): T {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  return fill(element, children);
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return dress(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A long name that wraps after a separator where it can. */
export function wrappable(name: string): Child {
  return name.split(/(?<=[_./:])(?![_./:])/).map((word, at) => [at > 0 && html("wbr"), word]);
}

export function section(id: string, title: string, ...children: Child[]): HTMLElement {
  return html("section", { id, "aria-labelledby": `${id}-title` }, html("h2", { id: `${id}-title` }, title), children);
}

/** Makes a list one stop for Tab, within which the arrow keys, Home and End move. */
export function withArrowKeys<T extends HTMLElement>(list: T): T {
  const links = (): HTMLElement[] => [...list.querySelectorAll<HTMLElement>("a")];
  links().forEach((link, at) => {
    link.tabIndex = at === 0 ? 0 : -1;
  });
  list.addEventListener("focusin", ({ target }) => {
    list.querySelector('a[tabindex="0"]')?.setAttribute("tabindex", "-1");
    if (target instanceof HTMLAnchorElement) target.tabIndex = 0;
  });
  list.addEventListener("keydown", (event) => {
    const all = links();
    const at = all.indexOf(event.target as HTMLElement);
    const next = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: all.length - 1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    all[next]?.focus();
  });
  return list;
}
