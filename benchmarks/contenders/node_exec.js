// HooKit's method, not HooKit itself: a filter loop, and child_process.exec for each Hook that matches.
const { exec } = require("node:child_process");
const { randomUUID } = require("node:crypto");
const { serve } = require("./process.js");

const ambient = { ...process.env };

async function evaluate(hooks, input) {
  const fields = { ...input, toolName: "bash" };
  let passed = true;
  let shared;
  for (const hook of hooks) {
    if (!hook.filter.every(([key, pattern]) => pattern.test(fields[key]))) continue;
    shared ??= { PI_EVENT: "tool_call", PI_TOOL_NAME: "bash", PI_TOOL_INPUT: JSON.stringify(input) };
    const env = { ...ambient, ...shared, PI_HOOK_INVOCATION_ID: randomUUID() };
    const error = await new Promise((resolve) => exec(hook.shell, { env, timeout: 5000 }, resolve));
    if (error) passed = false;
  }
  return passed;
}

serve((job) => {
  const compile = (filter) => Object.entries(filter ?? {}).map(([key, source]) => [key, new RegExp(source)]);
  const hooks = job.hooks.map((hook) => ({ shell: hook.shell, filter: compile(hook.filter) }));
  return (input) => evaluate(hooks, input);
});
