import { mkdtempSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { loadGold } from "../../src/index.ts";
import { folder } from "../support/files.ts";

function goldFolder(content) {
  const made = mkdtempSync(`${folder}/gold-`);
  writeFileSync(`${made}/t.csv`, content);
  return made;
}

test.each([
  ["city,n\nParis,1\nLyon,2\nTotal,3\n", 4, "total"],
  ["city,n\nGrand total:,3\nParis,1\nLyon,2\n", 2, "total"],
  ["city;n\nParis;1,5\nLyon;1.002,25\n\nSumme;1.003,75\n", 5, "total"],
  ["city,n\nParis,1\nLyon,2\nFrance total,3\nGraz,9\nAustria total,9\n", 4, "total"],
  ["city,n\nParis,1\nLyon,2\nAverage,1.5\n", 4, "total"],
  ["city,n\nParis,1\nLyon,2\n,3\n", 4, "total"],
  ["city,land\nParis,FR\nGraz,AT\nTotal,\n", 4, "total"],
  ["year,n\n2023,1\n2024,2\nTOTAL,=SUM(B2:B3)\n", 4, "total"],
  ["city,n\nParis,5\nTotal,5\n", 3, "total"],
  ["n\n1\n2\nTotal: 3\n", 4, "total"],
  ["item,mass\nbox,3\ncrate,12 kg\n", 3, "unit"],
  ['revenue\n"$1,200"\n', 2, "unit"],
  ["share\n45%\n-\n", 2, "unit"],
  ["city;price\nGraz;1.200,50 €\n", 2, "unit"],
  ["speed\n12 km/h\n", 2, "unit"],
  ["stock\n1 crate\n2 crates\n7 crates\n", 2, "unit"],
  ["item,mass,price\n,kg,EUR\nbox,3,4\n", 2, "units"],
  ["item,mass\ntext,[stone]\nbox,3\n", 2, "units"],
  ["item,count\n,-\nbox,3\n", 2, "units"],
  ["mass\nkg\n3\n", 2, "units"],
  ["rate\n1\n#DIV/0!\n", 3, "error"],
  ["order_date\n45335\n", 2, "date"],
])("%j is refused at line %d, unless it is meant so", async (content, line, cause) => {
  const gold = goldFolder(content);
  await expect(loadGold(gold, { asIs: ["other"] })).rejects.toThrow(
    new RegExp(`t.csv:${line}: .* ${cause}\\b.*gold_as_is`),
  );
  for (const asIs of [true, ["t"]]) expect((await loadGold(gold, { asIs })).size).toBe(1);
});

test.each([
  "city,n\nParis,1\nLyon,2\nTotal,7\n",
  "city,n\nParis,1\nLyon,3\nTotal,2\n",
  "city,n\nParis,1\nLyon,2\nGraz,3\n",
  "city\nParis\nLyon\nTotal\n",
  "measure,n\nTotal,3\n",
  "city,n\nParis,0\nLyon,0\nTotal,0\n",
  "film,n\nUp,1\nHeat,2\nTotal Recall,3\n",
  "city,n\nParis,1\nLyon,2\n,9\n",
  "pack\n12 kg\nsmall bag\n",
  "decade,seat,rank,street\n1990s,12A,1st,12 Main\n2000s,3B,2nd,7 Main\n",
  "currency,rate\nUSD,1\nEUR,0.9\n",
  "currency,rate\nUSD,\nEUR,0.9\n",
  "unit,name\nkg,kilogram\nm,metre\n",
  "city,n\nParis,-\nLyon,2\n",
  "city,n\n,NA\nLyon,2\n",
  "firm\n3M\n",
  "visits per day,update\n45335,45335\n",
])("%j is data", async (content) => {
  expect((await loadGold(goldFolder(content))).get("t").rows).toHaveLength(content.split("\n").length - 2);
});
