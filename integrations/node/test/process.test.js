// However a process or a worker thread ends, work in hand neither crashes it nor holds it up.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";

import { FLIGHTS, namedPipe } from "./support.js";

/** Runs `program` in a process of its own, where it has only its arguments, and gives what that printed. */
function runApart(program, ...args) {
  const script = `(${program})(require("tailrace"), ...${JSON.stringify(args)})`;
  const options = { cwd: new URL("..", import.meta.url), encoding: "utf8", timeout: 60_000 };
  const { status, stdout, stderr } = spawnSync(process.execPath, ["--expose-gc", "--eval", script], options);
  assert.equal(status, 0, stderr);
  return stdout.trim();
}

test("process.exit() stops the work", (t) => {
  const program = ({ convert, stream }, pipe, flights) => {
    convert(pipe, "json");
    stream(flights, "ndjson", { threads: 4 }).once("readable", () => {
      console.log("leaving");
      process.exit();
    });
  };
  assert.equal(runApart(program, namedPipe(t), FLIGHTS), "leaving");
});

test("streams and inputs may be dropped half way", () => {
  const program = async ({ convert, stream }, flights) => {
    const { once } = require("node:events");
    const { readFileSync } = require("node:fs");
    for (let round = 0; round < 5; round++) {
      await once(stream(readFileSync(flights), "ndjson", { threads: 4 }), "readable");
      const converted = convert(readFileSync(flights), "json", { columns: ["day"] });
      globalThis.gc();
      process.stdout.write(`${JSON.parse(await converted).length} `);
    }
  };
  assert.equal(runApart(program, FLIGHTS), "27004 27004 27004 27004 27004");
});

test("worker threads may be terminated while they convert", () => {
  const program = async (_, flights) => {
    const { once } = require("node:events");
    const { Worker } = require("node:worker_threads");
    const code = `
      const { parentPort, workerData } = require("node:worker_threads");
      const { convert, stream } = require("tailrace");
      stream(workerData, "ndjson", { threads: 2 }).once("readable", () => {
        convert(workerData, "csv");
        parentPort.postMessage("busy");
      });`;
    for (let round = 0; round < 3; round++) {
      const worker = new Worker(code, { eval: true, workerData: require("node:fs").readFileSync(flights) });
      await once(worker, "message");
      await worker.terminate();
    }
    console.log("survived");
  };
  assert.equal(runApart(program, FLIGHTS), "survived");
});
