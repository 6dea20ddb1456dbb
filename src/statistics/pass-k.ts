/** How many of a task's trials passed. */
export interface Passes {
  trials: number;
  passed: number;
}

/**
 * For each k from 1 to `most`, the chance that k trials of a task all pass, as a mean over tasks. The estimate for a
 * task is C(passed, k) / C(trials, k), which is unbiased. `most` must not exceed the trials of a task that has passed.
 */
export function passK(tasks: readonly Passes[], most: number): number[] {
  const totals = new Float64Array(most);
  for (const { trials, passed } of tasks) {
    let chance = 1;
    for (let drawn = 0; drawn < Math.min(most, passed); drawn++) {
      chance *= (passed - drawn) / (trials - drawn);
      totals[drawn] = (totals[drawn] as number) + chance;
    }
  }
  return Array.from(totals, (total) => total / tasks.length);
}
