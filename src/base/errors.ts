/** The parent of every error that otel-kg throws on purpose. Its message is written for a person. */
export class OtelKgError extends Error {
  override name = "OtelKgError";
}

export interface Location {
  file?: string;
  line?: number;
}

/** Spans or a graph document that cannot be read, or that hold nothing to work on. */
export class InputError extends OtelKgError {
  override name = "InputError";
  readonly file?: string;
  readonly line?: number;
  /** The message without its location. */
  readonly reason: string;
  /** Lines to copy, such as a start for the project file. They end the message. */
  readonly example: string[];

  constructor(reason: string, { file, line }: Location = {}, example: string[] = []) {
    const place = line === undefined ? file : `${file}:${line}`;
    super([place === undefined ? reason : `${place}: ${reason}`, ...example].join("\n"));
    this.example = example;
    this.reason = reason;
    this.file = file;
    this.line = line;
  }

  /** This error if it has a location, and else the same at `location`. */
  at(location: Location): InputError {
    return this.file === undefined ? new InputError(this.reason, location, this.example) : this;
  }
}

/** A file that cannot be written. */
export class OutputError extends OtelKgError {
  override name = "OutputError";
}

/** Arguments or options that make no sense. */
export class OptionsError extends OtelKgError {
  override name = "OptionsError";
}

/** SHACL shapes that cannot be read or run. */
export class ShapesError extends OtelKgError {
  override name = "ShapesError";
}

/** The words of an error, without the code, system call and path that Node puts around them. */
export function causeOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return /^E[A-Z]+: ([^,]+)/.exec(message)?.[1] ?? message;
}
