import type { Socket } from "node:net";
import { type handleClientStreamingCall, Server, ServerCredentials, status } from "@grpc/grpc-js";
import { causeOf } from "../../base/errors.ts";
import { MIB } from "../../base/limits.ts";
import { MAX_REQUEST_BYTES, PROTOBUF_ENCODING, Refusal, rowsOfRequest } from "./export-request.ts";
import { type ReceiverHooks, SIGNALS, type Signal } from "./signals.ts";

const SERVICES: Record<Signal, string> = {
  traces: "trace.v1.TraceService",
  logs: "logs.v1.LogsService",
  metrics: "metrics.v1.MetricsService",
};

const UNREAD = `a gRPC export broke off, could not be inflated, or was larger than ${MAX_REQUEST_BYTES / MIB} MiB`;

export interface GrpcServer {
  serve(socket: Socket): void;
  /** Asks the clients to leave when their calls are answered. */
  drain(): void;
}

const asBytes = (bytes: Buffer): Buffer => bytes;

/**
 * `Export` is unary, which on the wire is a stream of one message. It is served as a stream, because a unary handler
 * never learns of a call that the library refuses, and so the loss would go unnoticed.
 */
function exportHandler(
  signal: Signal,
  { store, onLoss }: ReceiverHooks,
  track: (answer: Promise<unknown>) => void,
): handleClientStreamingCall<Buffer, Buffer> {
  return (call, reply) => {
    const request = new Promise<Buffer>((resolve, reject) => {
      const unread = (): void => reject(new Refusal(400, UNREAD));
      call.once("data", resolve).once("end", unread).once("cancelled", unread);
    });
    const answer = async (): Promise<void> => {
      try {
        const body = await request;
        if (signal !== "metrics") store(rowsOfRequest(body, PROTOBUF_ENCODING, signal), signal);
        reply(null, Buffer.alloc(0));
      } catch (error) {
        if (signal !== "metrics") onLoss(causeOf(error));
        reply({
          code: error instanceof Refusal ? status.INVALID_ARGUMENT : status.UNAVAILABLE,
          details: causeOf(error),
        });
      }
    };
    track(answer());
  };
}

/** OTLP/gRPC on connections that another server has accepted. `track` gets the end of each call. */
export function grpcServer(hooks: ReceiverHooks, track: (answer: Promise<unknown>) => void): GrpcServer {
  const server = new Server({ "grpc.max_receive_message_length": MAX_REQUEST_BYTES, "grpc.enable_channelz": 0 });
  for (const signal of SIGNALS) {
    const path = `/opentelemetry.proto.collector.${SERVICES[signal]}/Export`;
    server.register(path, exportHandler(signal, hooks, track), asBytes, asBytes, "clientStream");
  }
  const injector = server.createConnectionInjector(ServerCredentials.createInsecure());
  return { serve: (socket) => injector.injectConnection(socket), drain: () => injector.destroy() };
}
