/** One side of one case, as the tests read it. */
import { ensure } from "../../base/collections.ts";
import type { Direction } from "../../statistics/permutation.ts";
import { type CaseRecord, sampleOf, sessionsKept } from "../case-record.ts";
import { type Feature, type Row, type RowMaker, valueIn } from "./features.ts";

/** More sessions of a case than this show no change that is large enough to matter, and would only cost time. */
const MAX_ROWS = 2000;

export class Table {
  readonly record: CaseRecord;
  private readonly maker: RowMaker;
  private readonly maxRows: number;
  private readonly columns = new Map<Feature, Float64Array>();
  private unsampled: Table | undefined;
  private made: { rows: [behaviour: Row, measures: Row][]; features: Set<Feature> } | undefined;

  constructor(record: CaseRecord, maker: RowMaker, maxRows = MAX_ROWS) {
    this.maxRows = maxRows;
    this.record = record;
    this.maker = maker;
  }

  get size(): number {
    return this.content.rows.length;
  }

  /** The table with every session, as the exact test reads them. It is this one unless this is a sample. */
  get whole(): Table {
    if (sessionsKept(this.record) <= this.maxRows) return this;
    this.unsampled ??= new Table(this.record, this.maker, Number.POSITIVE_INFINITY);
    return this.unsampled;
  }

  /** The features that some row has. */
  get features(): Set<Feature> {
    return this.content.features;
  }

  /** A value for each session, or NaN. */
  column(feature: Feature): Float64Array {
    return ensure(this.columns, feature, () => {
      const { rows } = this.content;
      const column = new Float64Array(rows.length);
      rows.forEach(([behaviour, measures], at) => {
        column[at] = measures.get(feature) ?? valueIn(behaviour, feature);
      });
      return column;
    });
  }

  /** The values that there are. */
  values(feature: Feature): Float64Array {
    return this.column(feature).filter((value) => !Number.isNaN(value));
  }

  private get content(): NonNullable<Table["made"]> {
    if (this.made) return this.made;
    const features = new Set<Feature>();
    const noted = (row: Row): Row => {
      for (const feature of row.keys()) features.add(feature);
      return row;
    };
    const rows = sampleOf(this.record, this.maxRows).behaviours.flatMap((group) => {
      const behaviour = noted(this.maker.behaviourRow(group));
      return group.sessions.map((measures): [Row, Row] => [behaviour, noted(this.maker.measureRow(group, measures))]);
    });
    this.made = { rows, features };
    return this.made;
  }
}

/** A case that both sides have. */
export interface Pair {
  name: string | undefined;
  reference: Table;
  candidate: Table;
}

export function featuresOf({ reference, candidate }: Pair): Set<Feature> {
  return new Set([...reference.features, ...candidate.features]);
}

export function meanOf(values: Float64Array): number {
  return values.reduce((total, value) => total + value, 0) / values.length;
}

/** A feature that is not as it was, and its mean on each side. */
export interface Departure {
  feature: Feature;
  direction: Direction;
  /** "unconfirmed" could be chance, and more runs of its cases would settle it. */
  status: "changed" | "unconfirmed";
  /** What found it. */
  test: "exact" | "habit" | "shift";
  /** The cases that show it. */
  pairs: Pair[];
  /** The cases that `before` and `now` are taken over, where those are more. */
  over?: Pair[];
  before: number;
  now: number;
}
