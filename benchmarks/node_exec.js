// HooKit's method, not HooKit itself: a filter loop, and child_process.exec for each Hook that matches.
// It speaks the same lines as contender.py.
const { exec } = require("node:child_process");
const { randomUUID } = require("node:crypto");
const { createInterface } = require("node:readline");
const { setTimeout: sleep } = require("node:timers/promises");

const ambient = { ...process.env };

async function evaluate(hooks, input) {
  const fields = { ...input, toolName: "bash" };
  let passed = true;
  let shared;
  for (const hook of hooks) {
    if (!hook.filter.every(([key, pattern]) => pattern.test(fields[key]))) continue;
    shared ??= { PI_EVENT: "tool_call", PI_TOOL_NAME: "bash", PI_TOOL_INPUT: JSON.stringify(input) };
    const env = { ...ambient, ...shared, PI_HOOK_INVOCATION_ID: randomUUID() };
    if (await new Promise((resolve) => exec(hook.shell, { env, timeout: 5000 }, resolve))) passed = false;
  }
  return passed;
}

async function round(job, hooks) {
  const samples = [];
  const started = performance.now();
  const session = async () => {
    for (let n = 0; n < job.events; n++) {
      if (job.gap) await sleep(job.gap * 1000);
      const sent = performance.now();
      if ((await evaluate(hooks, job.input)) !== job.passes) throw new Error("wrong result");
      samples.push((performance.now() - sent) / 1000);
    }
  };
  await Promise.all(Array.from({ length: job.sessions }, session));
  return { samples, seconds: (performance.now() - started) / 1000 };
}

(async () => {
  let job, hooks;
  for await (const line of createInterface({ input: process.stdin })) {
    if (job) {
      console.log(JSON.stringify(await round(job, hooks)));
      continue;
    }
    job = JSON.parse(line);
    const compile = (filter) => Object.entries(filter ?? {}).map(([key, source]) => [key, new RegExp(source)]);
    hooks = job.hooks.map((hook) => ({ shell: hook.shell, filter: compile(hook.filter) }));
    console.log("{}");
  }
})();
