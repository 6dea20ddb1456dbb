/** The chance that an event stays hidden in one sample and then shows in another. */

/** An event that none of `before` trials showed, and then `hits` of `after` trials did. */
export interface Surprise {
  before: number;
  after: number;
  hits: number;
}

/** The chance of at least `hits` in `trials`, at `rate` each. */
export function binomialTail(trials: number, hits: number, rate: number): number {
  let [term, tail] = [rate ** trials, 0];
  for (let count = trials; count >= hits; count--) {
    tail += term;
    term *= (count / (trials - count + 1)) * ((1 - rate) / rate);
  }
  return tail;
}

/** The chance of the surprise, for an event that happens at `rate`. */
export function chanceAt({ before, after, hits }: Surprise, rate: number): number {
  return (1 - rate) ** before * binomialTail(after, hits, rate);
}

/** That chance at about the rate which makes it greatest. */
export function greatestChance(surprise: Surprise): number {
  return chanceAt(surprise, surprise.hits / (surprise.before + surprise.after));
}
