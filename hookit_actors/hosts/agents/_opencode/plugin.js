// Written by `hookit setup`. It hands OpenCode's events to hookit; `hookit setup opencode --remove` takes it out.
// OpenCode goes on without a plugin that fails to load, so nothing here runs until an event comes.
import { execFile } from "node:child_process";

const COMMANDS = __COMMANDS__;
const WAITING = { "permission.asked": "permission", "question.asked": "input" };

/** Rejects if there is no answer, and OpenCode then drops the call, the result or the prompt. */
function send(event, payload) {
  return new Promise((resolve, reject) => {
    const done = (error, output) => (error ? reject(error) : resolve(output));
    const client = execFile("/bin/sh", ["-c", COMMANDS[event]], { maxBuffer: Infinity }, done);
    client.stdin.on("error", () => {});
    client.stdin.end(JSON.stringify(payload));
  }).then((output) => JSON.parse(output || "{}"));
}

export const Hookit = async ({ client, directory }) => {
  const parents = new Map(); // For each session that has started, the one that it works for, if any.
  const created = new Set();
  const failed = new Set();
  const isHeadless = process.argv.includes("run");
  let servers = [];

  function tell(message) {
    if (isHeadless) console.error(message);
    else client.tui.showToast({ body: { message, variant: "warning", duration: 15000 } }).catch(() => {});
  }

  async function ask(event, id, fields) {
    if (!parents.has(id)) {
      parents.set(id, (await client.session.get({ path: { id } })).data?.parentID);
      await ask("session_start", id, { source: created.delete(id) ? "new" : "resume" });
    }
    const session = { session_id: id, parent_session_id: parents.get(id), cwd: directory, mcp_servers: servers };
    const answer = await send(event, { ...session, ...fields });
    if (answer.notice) tell(answer.notice);
    if (answer.halt) {
      tell(answer.halt);
      client.session.abort({ path: { id } }).catch(() => {});
    }
    return answer;
  }

  return {
    async config(config) {
      servers = Object.keys(config.mcp ?? {});
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const prompt = parts.flatMap((part) => part.text ?? []).join("\n");
      const { refusal, context } = await ask("user_prompt", sessionID, { prompt });
      if (refusal) {
        tell(refusal);
        throw new Error(refusal);
      }
      failed.delete(sessionID);
      const id = `${parts.at(-1)?.id ?? "prt_"}h`; // Parts are kept in the order of their ids.
      if (context) parts.push({ id, sessionID, messageID: message.id, type: "text", text: context, synthetic: true });
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const call = { tool_name: tool, tool_use_id: callID, tool_input: args };
      const { refusal, input } = await ask("tool_call", sessionID, call);
      if (refusal) {
        if (!isHeadless) tell(refusal); // The terminal interface shows no error of a call.
        throw new Error(refusal);
      }
      if (!input) return;
      for (const name of Object.keys(args)) delete args[name]; // OpenCode keeps the object that it handed us.
      Object.assign(args, input);
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, output) {
      const fromMcp = typeof output?.output !== "string";
      const response = fromMcp ? (output ?? { content: [] }) : { output: output.output, exit: output.metadata?.exit };
      const call = { tool_name: tool, tool_use_id: callID, tool_input: args, tool_response: response };
      const { refusal, result, context } = await ask("tool_result", sessionID, call);
      if (refusal) throw new Error(refusal);
      if (fromMcp && result) Object.assign(output, { content: result, structuredContent: undefined });
      else if (result) Object.assign(output, { output: result.map((block) => block.text).join("\n"), metadata: {} });
      if (fromMcp && context) output?.content.push({ type: "text", text: context });
      else if (context) output.output += `\n\n${context}`;
    },

    async event({ event: { type, properties } }) {
      const id = properties?.sessionID;
      if (type in WAITING) await ask("agent_waiting", id, { reason: WAITING[type] }).catch(() => {});
      if (type === "session.created") created.add(id);
      if (type === "session.error") failed.add(id); // No corrective turn follows an error, or Escape.
      if (type !== "session.idle" || !parents.has(id) || failed.has(id)) return;
      const { continuation } = await ask("agent_end", id).catch(() => ({}));
      const parts = [{ type: "text", text: continuation }];
      if (continuation) await client.session.promptAsync({ path: { id }, body: { parts } });
    },

    async dispose() {
      await Promise.allSettled([...parents.keys()].map((id) => ask("session_end", id)));
    },
  };
};
