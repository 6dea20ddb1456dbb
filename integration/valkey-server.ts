import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:net";
import { resolve } from "node:path";
import { Redis } from "ioredis";

const MODULE = resolve(import.meta.dirname, "node_modules/@falkordblite/linux-x64/bin/falkordb.so");

/** The FALKORDB_ARGS of build/docker/Dockerfile in FalkorDB's repository. */
export const IMAGE_SETTINGS = { MAX_QUEUED_QUERIES: 25, TIMEOUT: 1000, RESULTSET_SIZE: 10000 };

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts the `valkey-server` on the PATH, or the one that VALKEY_SERVER names, on loopback. */
export async function startValkey({ falkorDb = false, settings = {} } = {}) {
  // npm unpacks the module without the permission that the server asks for.
  chmodSync(MODULE, 0o755);
  const port = await freePort();
  const args = [
    "--port",
    `${port}`,
    "--bind",
    "127.0.0.1",
    "--save",
    "",
    "--requirepass",
    "s3cret",
    ...(falkorDb
      ? [
          "--loadmodule",
          MODULE,
          ...Object.entries({ ...IMAGE_SETTINGS, ...settings })
            .flat()
            .map(String),
        ]
      : []),
  ];
  const server = spawn(process.env.VALKEY_SERVER ?? "valkey-server", args, { stdio: ["ignore", "pipe", "inherit"] });
  let log = "";
  await new Promise((ready, fail) => {
    server.on("error", fail).on("exit", () => fail(new Error(log)));
    server.stdout.on("data", (chunk) => {
      log += chunk;
      if (log.includes("Ready to accept")) ready();
    });
  });
  const url = `redis://:s3cret@127.0.0.1:${port}`;
  const client = new Redis(url);
  return {
    url,
    client,
    /** Leaves its connections open and unanswered, as a host that has vanished does. */
    freeze: () => server.kill("SIGSTOP"),
    stop() {
      client.disconnect();
      server.kill("SIGKILL");
    },
  };
}
