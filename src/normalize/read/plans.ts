import { ensure } from "../../base/collections.ts";
import type { Attributes } from "../../spans/row.ts";

interface Step<Plan> {
  next: Map<string, Step<Plan>>;
  plan?: Plan;
}

const MAX_STEPS = 2000;
const newStep = <Plan>(): Step<Plan> => ({ next: new Map() });

/** An export has few sets of attribute keys, so what depends only on which of `keys` a span has is worked out once a set. */
export function planner<Plan>(
  keys: Set<string | undefined>,
  make: (has: (key?: string) => boolean) => Plan,
): (attributes: Attributes) => Plan {
  const root = newStep<Plan>();
  let steps = 0;
  return (attributes) => {
    let step = root;
    for (const key in attributes) {
      const next = step.next.get(key);
      if (next || !keys.has(key)) step = next ?? step;
      else {
        if (++steps % MAX_STEPS === 0) root.next.clear();
        step = ensure(step.next, key, newStep<Plan>);
      }
    }
    step.plan ??= make((key) => key === undefined || key in attributes);
    return step.plan;
  };
}
