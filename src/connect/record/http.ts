import type { IncomingMessage, ServerResponse } from "node:http";
import { finished } from "node:stream/promises";
import { causeOf } from "../../base/errors.ts";
import { encodingOf, JSON_ENCODING, Refusal, readExportRequest } from "./export-request.ts";
import { httpPathOf, type ReceiverHooks, SIGNALS } from "./signals.ts";

/** Answers one request of OTLP/HTTP. */
export async function respond(
  request: IncomingMessage,
  response: ServerResponse,
  { store, onLoss }: ReceiverHooks,
): Promise<void> {
  const encoding = encodingOf(request);
  const { type, success, failure } = encoding ?? JSON_ENCODING;
  const signal = SIGNALS.find((each) => httpPathOf(each) === request.url?.split("?")[0]);
  const isExport = signal !== undefined && request.method === "POST";
  try {
    if (!isExport) throw new Refusal(signal ? 405 : 404, `only POST ${SIGNALS.map(httpPathOf).join(", ")} is served`);
    if (!encoding) throw new Refusal(415, "the content type must be application/json or application/x-protobuf");
    if (signal === "metrics") await finished(request.resume());
    else store(await readExportRequest(request, encoding, signal), signal);
    response.writeHead(200, { "content-type": type }).end(success);
  } catch (error) {
    if (isExport && signal !== "metrics") onLoss(causeOf(error));
    const status = error instanceof Refusal ? error.status : 503;
    response
      .writeHead(status, { "content-type": type, ...(status === 405 && { allow: "POST" }) })
      .end(failure(causeOf(error)));
  }
}
