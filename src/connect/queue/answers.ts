/** The client keeps a command for as long as its server is away or silent, so each wait for one needs an end of its own. */
import { OtelKgError } from "../../base/errors.ts";

/** How long the queue may be silent: during a run, and once the process is on its way out. */
export const SILENCE_SECONDS = { running: 20, stopping: 3 };

export class QueueSilence extends OtelKgError {}

/** As `Promise.all`, but fails on the signal, or when none of the commands has been answered for that many seconds. */
export async function answersTo<T>(commands: Promise<T>[], seconds: number, signal?: AbortSignal): Promise<T[]> {
  let giveUp: (reason: unknown) => void = () => {};
  const givenUp = new Promise<never>((_, reject) => {
    giveUp = reject;
  });
  let timer: NodeJS.Timeout | undefined = setTimeout(
    () => giveUp(new QueueSilence(`the queue of REDIS_URL has not answered for ${seconds} seconds`)),
    seconds * 1000,
  );
  const abort = (): void => giveUp(signal?.reason);
  signal?.addEventListener("abort", abort);
  if (signal?.aborted) abort();
  try {
    return await Promise.race([Promise.all(commands.map((each) => each.finally(() => timer?.refresh()))), givenUp]);
  } finally {
    clearTimeout(timer);
    timer = undefined;
    signal?.removeEventListener("abort", abort);
  }
}

export async function answerTo<T>(command: Promise<T>, seconds: number, signal?: AbortSignal): Promise<T> {
  return (await answersTo([command], seconds, signal))[0] as T;
}
