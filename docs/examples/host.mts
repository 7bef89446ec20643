// npm install json-rpc-2.0
// hookit serve --schema | npx json-schema-to-typescript > methods.d.ts
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { JSONRPCClient } from "json-rpc-2.0";
import type { Methods } from "./methods.js";

const engine = spawn("hookit", ["serve"], { stdio: ["pipe", "pipe", "inherit"] });
const client = new JSONRPCClient((request) => void engine.stdin.write(`${JSON.stringify(request)}\n`));
createInterface({ input: engine.stdout }).on("line", (line) => client.receive(JSON.parse(line)));
engine.on("close", () => client.rejectAllPendingRequests("hookit serve has ended"));

async function call<M extends keyof Methods>(method: M, params: Methods[M]["params"]): Promise<Methods[M]["result"]> {
  return client.request(method, params);
}

await call("group.set", { name: "acme", catalog: { use: ["hookit/starter/secrets"] } });
await call("session.open", { id: "alice", group: "acme", cwd: process.cwd() });

for (const command of ["ls", "cat .env"]) {
  const event = { event: "tool_call", toolName: "bash", input: { command } } as const;
  const { plan } = await call("session.evaluate", { session: "alice", event }); // If this throws, run nothing.
  console.log(plan.step === "proceed" ? `Run ${command}` : `Refuse ${command}: ${plan.reason}`);
}
engine.stdin.end();
