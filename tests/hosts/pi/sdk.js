// A program that embeds Pi. Its arguments are Pi's package, the steps to take, and the extensions to load.
import { once } from "node:events";
import { pathToFileURL } from "node:url";

const [packageFolder, steps, ...additionalExtensionPaths] = process.argv.slice(2);
const sdk = await import(pathToFileURL(`${packageFolder}/dist/index.js`));
const resourceLoader = new sdk.DefaultResourceLoader({
  cwd: process.cwd(),
  agentDir: sdk.getAgentDir(),
  additionalExtensionPaths,
});
await resourceLoader.reload();
const { session } = await sdk.createAgentSession({ resourceLoader });
await session.setModel(session.modelRuntime.getModel("scripted", "m"));

const STEPS = {
  bind: () => session.bindExtensions({}),
  bindUi: () => session.bindExtensions({ uiContext: { confirm: async () => true, notify() {}, setStatus() {} } }),
  reload: () => session.reload(),
  prompt: () => session.prompt("go"),
  dispose: () => session.dispose(),
  wait: () => once(process.stdin.resume(), "end"),
};
for (const step of steps.split(" ")) {
  await STEPS[step]();
  console.log(step);
}
