import { groupBy, sum } from "../../base/collections.ts";
import { counted, figure, shown } from "../../base/text.ts";
import { type CostTotal, isComplete, type UnpricedCalls } from "./total.ts";

const MAX_MODELS = 3;

const REASONS: Record<UnpricedCalls["reason"], string> = {
  no_price: "with no known price",
  no_usage: "with no token counts",
  no_model: "with no model name",
  failed: "that failed with no token counts",
};

/** To the cent from a dollar up. Below that with three significant digits, so that no cost reads as zero. */
export function dollarsText(dollars: number): string {
  const size = Math.abs(dollars);
  const decimals = size === 0 || size >= 1 ? 2 : Math.min(9, 2 - Math.floor(Math.log10(size)));
  const [whole, fraction = ""] = size.toFixed(decimals).split(".");
  return `${dollars < 0 ? "-" : ""}$${figure(Number(whole))}.${fraction.replace(/0+$/, "").padEnd(2, "0")}`;
}

/** For each reason: "5 calls with no known price", the first models, and " and 2 more" for the others. */
export function leftOutParts({ leftOut }: CostTotal): { words: string; models: string[]; more: string }[] {
  return [...groupBy(leftOut, ({ reason }) => reason)].map(([reason, rows]) => {
    const models = rows.flatMap(({ model }) => model ?? []);
    return {
      words: `${counted(sum(rows.map(({ calls }) => calls)), "call")} ${REASONS[reason]}`,
      models: models.slice(0, MAX_MODELS),
      more: models.length > MAX_MODELS ? ` and ${figure(models.length - MAX_MODELS)} more` : "",
    };
  });
}

/** "2 calls with no known price (acme-1)", for each reason. Empty where nothing is left out. */
export function leftOutText(total: CostTotal): string {
  return leftOutParts(total)
    .map(({ words, models, more }) => (models.length > 0 ? `${words} (${models.map(shown).join(", ")}${more})` : words))
    .join(", ");
}

/** "$0.0123", "at least $0.0123, leaving out 2 calls with no known price (acme-1)" or "unknown: …". */
export function costText(total: CostTotal): string {
  const leftOut = leftOutText(total);
  if (total.dollars === null) return `unknown: ${leftOut || "no model call is recorded"}`;
  return `${isComplete(total) ? "" : "at least "}${dollarsText(total.dollars)}${leftOut && `, leaving out ${leftOut}`}`;
}
