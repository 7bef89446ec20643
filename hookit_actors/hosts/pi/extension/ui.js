// Notices and the status line. Neither throws: a session that has been replaced takes its `ctx` with it.
import { printable, tame } from "./text.js";

export function tell(ctx, text, severity = "error") {
  try {
    if (ctx.hasUI) ctx.ui.notify(tame(text), severity);
    else console.error(tame(text));
  } catch {}
}

export const isEnabled = (entry) => entry.direct || entry.presets.length > 0;

export function whyEnabled({ direct, presets }) {
  const reasons = [...(direct ? ["directly"] : []), ...presets.map((ref) => `by ${ref}`)];
  return reasons.length ? `on ${reasons.join(" and ")}` : "off";
}

export function tally({ entries }) {
  const hooks = entries.filter(({ kind }) => kind !== "preset");
  return `${hooks.filter(isEnabled).length} of ${hooks.length} enabled`;
}

export function trouble({ loaded, problems }) {
  if (problems.length === 0) return [];
  const head = loaded
    ? "The Catalog is broken, so the last good one stays in force."
    : "The Catalog is broken, so tool calls are blocked.";
  return [`${head} Mend it, then run /hooks reload.`, ...problems];
}

/** Say what is new in the engine's state. */
export function announce(ctx, before, state) {
  const [old, now] = [before ? trouble(before) : [], trouble(state)].map((lines) => lines.join("\n"));
  if (now && now !== old) tell(ctx, `hookit: ${now}`);
  for (const notice of state.notices) if (!before?.notices.includes(notice)) tell(ctx, `hookit: ${notice}`, "warning");
}

export function showStatus(ctx, state, fault = undefined) {
  const [color, text] = fault ? ["error", fault] : status(state);
  try {
    const line = `hooks: ${printable(text)}`;
    ctx.ui.setStatus("hookit", ctx.mode === "tui" ? ctx.ui.theme.fg(color, line) : line);
  } catch {}
}

function status(state) {
  // The line is short, and a long path would push the cause off it.
  const problem = state.problems[0]?.replace(/^\/.*?\/(?=[^/]+\/hookit\.json: )/, "…/");
  if (problem) return ["error", `${state.loaded ? `${tally(state)}, ` : ""}Catalog error: ${problem}`];
  if (state.awaitsApproval) return ["warning", `${tally(state)}, project file awaits approval`];
  return [state.entries.some(isEnabled) ? "accent" : "dim", tally(state)];
}
