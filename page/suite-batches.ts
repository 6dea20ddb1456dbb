import { type Child, fill, html } from "./dom.ts";
import { counted } from "./words.ts";

/** Puts the first `size` items into `list`. Gives the button that adds as many again, which is hidden once all are there. */
export function inBatches<T>(
  list: HTMLElement,
  items: T[],
  view: (item: T) => HTMLElement,
  size: number,
  noun: string,
): Child {
  const more = html("button", { type: "button", class: "more" });
  const add = (): HTMLElement[] => {
    const added = items.slice(list.childElementCount, list.childElementCount + size).map(view);
    list.append(...added);
    const left = items.length - list.childElementCount;
    more.hidden = left === 0;
    more.textContent = `Show ${left > size ? `${size} of ` : ""}${counted(left, `more ${noun}`)}`;
    return added;
  };
  more.addEventListener("click", () => add()[0]?.querySelector<HTMLElement>("a, button")?.focus());
  fill(list);
  add();
  return more;
}
