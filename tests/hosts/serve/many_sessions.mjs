// A host with many sessions. One of them waits for a Hook until all the others have been answered.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { JSONRPCClient } from "json-rpc-2.0";

const SESSIONS = 300;
const engine = spawn("hookit", ["serve"], { stdio: ["pipe", "pipe", "inherit"] });
const client = new JSONRPCClient((request) => void engine.stdin.write(`${JSON.stringify(request)}\n`));
createInterface({ input: engine.stdout }).on("line", (line) => client.receive(JSON.parse(line)));

const ban = (program) => ({ description: `No ${program}`, match: { runs: program }, then: "block" });
const stuck = { description: "", event: "tool_call", default: true, shell: "sleep 600", timeout: 600 };
const bash = (command) => ({ event: "tool_call", toolName: "bash", input: { command } });
const ids = Array.from({ length: SESSIONS }, (_, number) => `s${number}`);

async function stepsOf(command) {
  const counts = {};
  const judge = async (session) => {
    const { plan } = await client.request("session.evaluate", { session, event: bash(command) });
    counts[plan.step] = (counts[plan.step] ?? 0) + 1;
  };
  await Promise.all(ids.map(judge));
  return counts;
}

await client.request("session.open", { id: "slow", catalog: { local: { stuck } } });
const params = { session: "slow", event: bash("ls") };
const slow = client.requestAdvanced({ jsonrpc: "2.0", id: "slow call", method: "session.evaluate", params });

await client.request("group.set", { name: "acme", catalog: { local: { curl: ban("curl") } } });
await client.request("group.set", { name: "globex", catalog: {} });
await Promise.all(ids.map((id, number) => client.request("session.open", { id, group: number % 3 ? "globex" : "acme" })));
const seen = { ls: await stepsOf("ls"), curl: await stepsOf("curl example.com") };

seen.reloaded = (await client.request("group.set", { name: "globex", catalog: { local: { curl: ban("curl") } } })).sessions;
seen.curlAfterReload = await stepsOf("curl example.com");
const { sessions, pending } = await client.request("stats");
seen.stats = { sessions, pending };

await client.request("session.abort", { session: "slow", request: "slow call" });
seen.slow = (await slow).result.outcome.results[0].cause;

engine.stdin.end();
[seen.status] = await once(engine, "close");
console.log(JSON.stringify(seen));
