// Preloaded into a measured process and its children: each adds its peak memory in kB, threads included, to a file.
if (require("node:worker_threads").isMainThread)
  process.on("exit", () =>
    require("node:fs").appendFileSync(process.env.BENCH_PEAKS, `${process.resourceUsage().maxRSS}\n`),
  );
