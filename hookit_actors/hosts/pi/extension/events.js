// Pi's Native Events: what we send of each, and how Pi is told no.
const block = (reason) => ({ block: true, reason });
// Old `details` hold the raw output and would reach the transcript. `null` does not clear them.
const patch = (text) => ({ content: [{ type: "text", text }], isError: true, details: {} });
const cancel = () => ({ cancel: true });
const TOOL = ["toolName", "toolCallId"];

/** `labels` are stored in Execution Reports; `data` is only sent. The rest, such as whole transcripts, stays in Pi. */
export const NATIVE_EVENTS = {
  tool_call: { labels: TOOL, data: ["input"], refuse: block, tool: true },
  tool_result: { labels: TOOL, data: ["input", "content", "isError"], refuse: patch, tool: true },
  turn_end: { labels: ["turnIndex"], data: [] },
  agent_end: { labels: [], data: [] },
  agent_settled: { labels: [], data: [] },
  session_before_switch: { labels: ["reason"], data: ["targetSessionFile"], refuse: cancel, byUser: true },
  session_before_fork: { labels: ["position"], data: ["entryId"], refuse: cancel, byUser: true },
};

function pick(event, names) {
  return { event: event.type, ...Object.fromEntries(names.map((name) => [name, event[name]])) };
}

export function labelsOf(event) {
  return pick(event, NATIVE_EVENTS[event.type].labels);
}

export function payloadOf(event) {
  const { labels, data } = NATIVE_EVENTS[event.type];
  const payload = pick(event, [...labels, ...data]);
  if (event.type === "tool_result") payload.content ??= []; // Pi lets a tool leave it out
  return payload;
}

export function contextOf(ctx, signal) {
  const session = ctx.sessionManager;
  const usage = ctx.getContextUsage();
  return {
    sessionId: session.getSessionId(),
    sessionFile: session.getSessionFile(),
    sessionName: session.getSessionName(),
    leafId: session.getLeafId(),
    provider: ctx.model?.provider,
    model: ctx.model?.id,
    reasoningLevel: ctx.thinkingLevel,
    mode: ctx.mode,
    projectTrusted: ctx.isProjectTrusted(),
    contextTokens: usage?.tokens,
    contextWindow: usage?.contextWindow,
    contextPercent: usage?.percent,
    aborted: signal?.aborted,
  };
}
