import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { grpcServer } from "./grpc.ts";
import { respond } from "./http.ts";
import type { ReceiverHooks } from "./signals.ts";

/** How long `close` waits for requests that are still arriving. */
const GRACE_MS = 2000;

/** HTTP/2 opens with `PRI * HTTP/2.0`, and no method of HTTP/1 begins so. */
const HTTP2_START = "PRI";

export interface Receiver {
  /** Without a path. */
  url: string;
  close(): Promise<void>;
}

/** Waits for a connection's first bytes, and puts them back for the server that `route` gives it to. */
function sniff(socket: Socket, route: (isHttp2: boolean) => void): void {
  const look = (): void => {
    const start: Buffer | null = socket.read(HTTP2_START.length);
    // Fewer bytes come only at the connection's end.
    if (start?.length !== HTTP2_START.length) return;
    socket.off("readable", look).off("end", drop);
    socket.unshift(start);
    route(start.toString("latin1") === HTTP2_START);
  };
  const drop = (): void => void socket.destroy();
  socket.on("readable", look).on("end", drop).on("error", drop);
}

/**
 * An OTLP receiver on a free port of the loopback interface. The one port serves HTTP and gRPC, because exporters of
 * both kinds take their address from the same variables.
 */
export async function startReceiver(hooks: ReceiverHooks): Promise<Receiver> {
  const answering = new Set<Promise<unknown>>();
  const track = (answer: Promise<unknown>): void => {
    answering.add(answer);
    answer.finally(() => answering.delete(answer));
  };
  const grpc = grpcServer(hooks, track);
  const server = createServer((request, response) => track(respond(request, response, hooks)));
  const httpListeners = server.listeners("connection");
  const sockets = new Set<Socket>();
  server.removeAllListeners("connection").on("connection", (socket: Socket) => {
    sockets.add(socket.once("close", () => sockets.delete(socket)));
    sniff(socket, (isHttp2) => {
      if (isHttp2) grpc.serve(socket);
      else for (const listener of httpListeners) listener.call(server, socket);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      const timer = setTimeout(() => {
        for (const socket of sockets) socket.destroy();
      }, GRACE_MS);
      grpc.drain();
      await once(server.close(), "close");
      clearTimeout(timer);
      await Promise.all(answering);
    },
  };
}
