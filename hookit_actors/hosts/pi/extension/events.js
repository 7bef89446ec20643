// The events of Pi that Hooks judge: what is sent of each, and how Pi is told no.
// Which Event each one stands for, and which of its fields count, is for `_events.py` to say.
import { readableContent, replacement } from "./results.js";

const block = (reason) => ({ block: true, reason });
const withhold = (text) => replacement({ content: [{ type: "text", text }], isError: true });
const cancel = () => ({ cancel: true });
const swallow = () => ({ action: "handled" });

/**
 * - `refuse` makes what the handler returns to stop the event.
 * - `ofTool`: it belongs to an Execution Wave.
 * - `endsTurn`: it ends a turn or a run, which may have failed or been aborted.
 * - `outsideRun`: it is no part of the run that may be going on, so that run's abort does not reach it.
 * - `onlyIfHooked`: nothing can be refused, so with no Hook for it Pi starts and quits without waiting for an answer.
 */
export const PI_EVENTS = {
  tool_call: { refuse: block, ofTool: true },
  tool_result: { refuse: withhold, ofTool: true },
  turn_end: { endsTurn: true },
  agent_end: { endsTurn: true },
  agent_settled: {},
  session_before_switch: { refuse: cancel, outsideRun: true },
  session_before_fork: { refuse: cancel, outsideRun: true },
  session_before_compact: { refuse: cancel, outsideRun: true },
  input: { refuse: swallow, outsideRun: true },
  session_start: { outsideRun: true, onlyIfHooked: true },
  session_compact: { outsideRun: true, onlyIfHooked: true },
  session_shutdown: { outsideRun: true, onlyIfHooked: true },
  ui_prompt_start: { outsideRun: true, onlyIfHooked: true },
};

/** The plain fields, and a tool's input and result. The rest, such as whole transcripts, stays in Pi. */
export function payloadOf(event) {
  const payload = Object.fromEntries(Object.entries(event).filter(([, value]) => typeof value !== "object"));
  if (PI_EVENTS[event.type].ofTool) payload.input = event.input;
  if (event.type === "tool_result") payload.content = readableContent(event);
  return payload;
}

/** Whether a turn or a run ends with a provider's error or an abort, and not with an answer. */
export function endsUnanswered(event, signal) {
  const last = event.message ?? event.messages.findLast(({ role }) => role === "assistant");
  return Boolean(signal?.aborted) || last?.stopReason === "error" || last?.stopReason === "aborted";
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
