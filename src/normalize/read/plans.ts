import type { Attributes } from "../../spans/row.ts";

interface Step<Plan> {
  next: Map<string, Step<Plan>>;
  plan?: Plan;
}

const MAX_STEPS = 2000;

/** An export has few sets of attribute keys, so what depends only on which of `keys` a span has is worked out once a set. */
export function planner<Plan>(
  keys: Set<string | undefined>,
  make: (has: (key?: string) => boolean) => Plan,
): (attributes: Attributes) => Plan {
  const root: Step<Plan> = { next: new Map() };
  let steps = 0;
  return (attributes) => {
    let step = root;
    for (const key in attributes) {
      if (!step.next.has(key) && keys.has(key)) {
        if (++steps % MAX_STEPS === 0) root.next.clear();
        step.next.set(key, { next: new Map() });
      }
      step = step.next.get(key) ?? step;
    }
    step.plan ??= make((key) => key === undefined || key in attributes);
    return step.plan;
  };
}
