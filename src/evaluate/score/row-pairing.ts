/**
 * Whether two tables hold the same rows, in any order of rows and columns. Columns with equal sorted values make this
 * a graph isomorphism problem, so it is solved by colour refinement, with a limit on backtracking.
 */
import { ensure, groupBy } from "../../base/collections.ts";

/** The columns of one table, each in row order. Columns of one colour cannot be told apart yet. */
type Coloured = { cells: number[]; colour: number }[];
type Both = [Coloured, Coloured];

/** Gives equal keys equal numbers, from 0. */
function numbering(): (key: string) => number {
  const numbers = new Map<string, number>();
  return (key) => ensure(numbers, key, () => numbers.size);
}

const keyOfSet = (numbers: number[]): string => Float64Array.from(numbers).sort().join();

const coloursOf = (table: Coloured): number[] => table.map(({ colour }) => colour);

/** Colours rows by their cells and columns by their rows, until no colour splits. Undefined if the tables differ. */
function refine(start: Both, values: number): Both | undefined {
  for (let tables = start; ; ) {
    const [rowColour, columnColour] = [numbering(), numbering()];
    const rows = tables.map((table) =>
      (table[0]?.cells ?? []).map((_, row) =>
        rowColour(keyOfSet(table.map(({ cells, colour }) => colour * values + (cells[row] as number)))),
      ),
    ) as [number[], number[]];
    if (keyOfSet(rows[0]) !== keyOfSet(rows[1])) return undefined;
    const next = tables.map((table, side) =>
      table.map(({ cells, colour }) => {
        const inRows = cells.map((cell, row) => (rows[side]?.[row] as number) * values + cell);
        return { cells, colour: columnColour(`${colour}:${keyOfSet(inRows)}`) };
      }),
    ) as Both;
    if (keyOfSet(coloursOf(next[0])) !== keyOfSet(coloursOf(next[1]))) return undefined;
    if (new Set(coloursOf(next[0])).size === new Set(coloursOf(tables[0])).size) return next;
    tables = next;
  }
}

/**
 * Takes two lists of columns, each in row order. `true` is always proved. The search gives up with `false` after
 * about columns² dead ends, which takes a table built to be symmetric.
 */
export function haveSameRows(a: string[][], b: string[][]): boolean {
  if (a.length !== b.length || a[0]?.length !== b[0]?.length) return false;
  const numberOf = numbering();
  // Copies of a column are interchangeable, so one stands for them all, coloured by their number.
  const tables = [a, b].map((columns) =>
    [...groupBy(columns, (column) => JSON.stringify(column)).values()].map((copies) => ({
      cells: (copies[0] as string[]).map(numberOf),
      colour: copies.length,
    })),
  ) as Both;
  const values = 2 * a.length * (a[0]?.length ?? 0);
  let deadEndsLeft = 100 + a.length ** 2;
  const search = (guess: Both): boolean => {
    const refined = refine(guess, values);
    if (!refined) {
      deadEndsLeft--;
      return false;
    }
    const [left, right] = refined;
    const open = [...groupBy(left, ({ colour }) => colour).values()].find(({ length }) => length > 1)?.[0];
    if (!open) return true;
    const fixed = (table: Coloured, chosen: Coloured[number]): Coloured =>
      table.map((column) => (column === chosen ? { ...column, colour: table.length } : column));
    return right.some(
      (column) =>
        column.colour === open.colour && deadEndsLeft > 0 && search([fixed(left, open), fixed(right, column)]),
    );
  };
  return search(tables);
}
