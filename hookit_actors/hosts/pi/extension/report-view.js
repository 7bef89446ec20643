// An Execution Report in Pi's transcript: one row, which expands.
import { truncateToWidth } from "@earendil-works/pi-tui";
import { counted, printable } from "./text.js";

export function renderReport({ data }, { expanded, keyText }, theme) {
  let lines;
  try {
    const segments = data.segments ?? [data.segment];
    const hint = expanded ? "" : theme.fg("dim", `  ${keyText("app.tools.expand")} to expand`);
    const more = expanded ? segments.flatMap((segment) => details(segment, data.tools, theme)) : [];
    lines = [summary(data, segments, theme) + hint, ...more];
  } catch {
    lines = [theme.fg("dim", "hooks: a report in a form that this version cannot show")];
  }
  return { render: (width) => lines.map((line) => truncateToWidth(` ${line}`, width, "…")), invalidate() {} };
}

const duration = (ms) => (ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`);
const mark = (passed, theme) => (passed ? theme.fg("success", "✓") : theme.fg("error", "✗"));

function summary(data, segments, theme) {
  const rows = segments.flatMap((segment) => segment.rows);
  const hooks = rows.filter(({ type }) => type === "hook");
  const failed = hooks.filter(({ passed }) => !passed).length;
  const actions = rows.length - hooks.length;
  const parts = [
    data.tools ? counted(data.tools.length, "tool call") : printable(data.segment.eventContext.event),
    hooks.length > failed && `${hooks.length - failed} passed`,
    failed && `${failed} failed`,
    actions && counted(actions, "Action"),
    duration(data.durationMs),
  ];
  return `${mark(!failed, theme)} ${theme.fg("muted", `hooks · ${parts.filter(Boolean).join(" · ")}`)}`;
}

function details({ eventContext: { toolCallId, ...labels }, rows }, tools, theme) {
  if (rows.length === 0) return [];
  const which = tools?.length > 1 ? ` (call ${tools.findIndex((tool) => tool.toolCallId === toolCallId) + 1})` : "";
  const head = theme.fg("dim", printable(Object.values(labels).join(" ")) + which);
  return [`  ${head}`, ...rows.map((row) => `    ${describe(row, theme)}`)];
}

function describe(row, theme) {
  const [sign, what] =
    row.type === "hook"
      ? [mark(row.passed, theme), duration(row.durationMs)]
      : [theme.fg("accent", "→"), `asks for ${row.actionType} on ${row.outcome}`];
  const origin = row.origin ? `, reacting to ${row.origin.hookRef} (${row.origin.outcome})` : "";
  return `${row.origin ? "  " : ""}${sign} ${printable(row.hookRef)}  ${theme.fg("dim", printable(what + origin))}`;
}
