// Notices and the status line. Neither throws: a session that has been replaced takes its `ctx` with it.
import { printable, tame } from "./text.js";

export function tell(ctx, text, severity = "error") {
  try {
    if (ctx.hasUI) ctx.ui.notify(tame(text), severity);
    else console.error(tame(text));
  } catch {
    // There is nobody left to tell.
  }
}

export function tally({ entries }) {
  const hooks = entries.filter(({ kind }) => kind !== "preset");
  return `${hooks.filter(({ enabled }) => enabled).length} of ${hooks.length} enabled`;
}

export function trouble({ loaded, problems }) {
  if (problems.length === 0) return [];
  const head = loaded
    ? "The Catalog is broken, so the last good one stays in force."
    : "The Catalog is broken, so prompts are refused and tool calls are blocked.";
  return [`${head} Mend it, then run /hooks reload.`, ...problems];
}

/** Say what is new in the engine's state. */
export function announce(ctx, before, state) {
  const troubleNow = trouble(state).join("\n");
  const troubleBefore = before && trouble(before).join("\n");
  if (troubleNow && troubleNow !== troubleBefore) tell(ctx, `hookit: ${troubleNow}`);
  for (const notice of state.notices) {
    if (!before?.notices.includes(notice)) tell(ctx, `hookit: ${notice}`, "warning");
  }
}

export function showStatus(ctx, state, fault = undefined) {
  const { color, text } = fault ? { color: "error", text: fault } : status(state);
  try {
    const line = `hooks: ${printable(text)}`;
    ctx.ui.setStatus("hookit", ctx.mode === "tui" ? ctx.ui.theme.fg(color, line) : line);
  } catch {
    // There is no status line any more.
  }
}

function status(state) {
  // The line is short, and a long path would push the cause off it.
  const problem = state.problems[0]?.replace(/^\/.*?\/(?=[^/]+\/hookit\.json: )/, "…/");
  if (problem && !state.loaded) return { color: "error", text: `Catalog error: ${problem}` };
  if (problem) return { color: "error", text: `${tally(state)}, Catalog error: ${problem}` };
  if (state.awaitsApproval) return { color: "warning", text: `${tally(state)}, project file awaits approval` };
  return { color: state.entries.some(({ enabled }) => enabled) ? "accent" : "dim", text: tally(state) };
}
