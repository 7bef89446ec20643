// A contender's process in Node. It speaks the same lines as process.py.
const { createInterface } = require("node:readline");
const { setTimeout: sleep } = require("node:timers/promises");

async function playRound(job, evaluate, nextInput) {
  const samples = [];
  const oneSession = async () => {
    for (let count = 0; count < job.events; count++) {
      if (job.pause) await sleep(job.pause * 1000);
      const input = nextInput();
      const sent = performance.now();
      const passed = await evaluate(input);
      samples.push((performance.now() - sent) / 1000);
      if (passed !== job.passes) throw new Error(`wrong result for ${JSON.stringify(input)}`);
    }
  };
  const started = performance.now();
  await Promise.all(Array.from({ length: job.sessions }, oneSession));
  return { samples, figures: null, server_pid: null, seconds: (performance.now() - started) / 1000 };
}

// `prepare` takes the Job, and returns a function that says whether a bash call with some input may run.
exports.serve = async (prepare) => {
  const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  const job = JSON.parse((await lines.next()).value);
  const evaluate = await prepare(job);
  if (job.forbidden && (await evaluate(job.forbidden))) throw new Error("the forbidden call passed");
  let sent = 0;
  const nextInput = () => job.inputs[sent++ % job.inputs.length];
  console.log("{}");
  while (!(await lines.next()).done) console.log(JSON.stringify(await playRound(job, evaluate, nextInput)));
};
