/** Tells what is new in a prompt. Whether prompts share their pieces changes only the time that this takes. */
import { ensure } from "../../base/collections.ts";
import type { Piece } from "./prompt.ts";

/** Pairs of a text and a label, held without joining the two. */
export class TextSet {
  private readonly labels = new Map<string, Set<string>>();

  /** Says whether the pair is new. */
  add(text: string, label: string): boolean {
    const labels = ensure(this.labels, text, () => new Set<string>());
    return labels.size < labels.add(label).size;
  }
}

/** What stands in a history up to a piece. */
interface Place {
  depth: number;
  /** The model has spoken. */
  isReply: boolean;
  hasRequests: boolean;
  /** The last request, and the number of results since. */
  request: Piece | undefined;
  results: number;
}

const OPENING: Place = { depth: 0, isReply: false, hasRequests: false, request: undefined, results: 0 };

function placeAfter(before: Place, piece: Piece): Place {
  const isRequest = piece.kind === "request";
  return {
    depth: before.depth + 1,
    isReply: before.isReply || isRequest || piece.kind === "assistant",
    hasRequests: before.hasRequests || isRequest,
    request: isRequest ? piece : before.request,
    results: isRequest ? 0 : before.results + Number(piece.kind === "result"),
  };
}

/** The requests of one response. */
function requestsUpTo(last: Piece | undefined): { names: string[]; byId: Map<string | undefined, string> } {
  const requests: Piece[] = [];
  for (let piece = last; piece?.kind === "request"; piece = piece.before) requests.push(piece);
  return {
    names: requests.map(({ text }) => text).reverse(),
    byId: new Map(requests.map(({ id, text }) => [id, text])),
  };
}

export class History {
  private readonly places = new Map<Piece | undefined, Place>();
  private readonly read = new TextSet();
  private readonly responses = new Map<Piece | undefined, ReturnType<typeof requestsUpTo>>();

  /** The messages and results of a chain that no chain before it had, in order. */
  unread(last: Piece | undefined): Piece[] {
    const pieces: Piece[] = [];
    for (let piece = last; piece && !this.places.has(piece); piece = piece.before) pieces.push(piece);
    return pieces.reverse().filter((piece) => {
      const { kind, text, id, before } = piece;
      const place = placeAfter(this.placeOf(before), piece);
      this.places.set(piece, place);
      // A tool that is called again may give the same result, which is then new by its place.
      return kind !== "request" && this.read.add(text, kind === "result" ? `${place.depth} ${id}` : kind);
    });
  }

  placeOf(piece: Piece | undefined): Place {
    return this.places.get(piece) ?? OPENING;
  }

  /** Of a result: the tool that was asked for. Results without ids come in the order of the requests. */
  toolNameOf(result: Piece): string | undefined {
    const { request, results } = this.placeOf(result);
    const { names, byId } = ensure(this.responses, request, () => requestsUpTo(request));
    return (result.id === undefined ? undefined : byId.get(result.id)) ?? names[results - 1];
  }
}
