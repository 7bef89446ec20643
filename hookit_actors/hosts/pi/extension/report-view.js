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

/** What can become of a Hook, from the best to the worst. */
const RESULTS = {
  passed: { sign: "✓", color: "success", label: "passed" },
  changed: { sign: "✎", color: "accent", label: "made a change" },
  approved: { sign: "?", color: "warning", label: "allowed by the user" },
  unenforced: { sign: "!", color: "warning", label: "not enforced" },
  failed: { sign: "✗", color: "error", label: "failed" },
};

function resultOf(row, { approved }) {
  if (row.passed) return row.changed ? RESULTS.changed : RESULTS.passed;
  if (row.enforced === false) return RESULTS.unenforced;
  return approved && !row.origin ? RESULTS.approved : RESULTS.failed;
}

function summary(data, segments, theme) {
  const rows = segments.flatMap((segment) => segment.rows.map((row) => ({ row, segment })));
  const results = rows.filter(({ row }) => row.type === "hook").map(({ row, segment }) => resultOf(row, segment));
  const present = Object.values(RESULTS).filter((result) => results.includes(result));
  const actions = rows.length - results.length;
  const parts = [
    data.tools ? counted(data.tools.length, "tool call") : printable(data.segment.eventContext.event),
    ...present.map((result) => `${results.filter((each) => each === result).length} ${result.label}`),
    ...(actions ? [counted(actions, "Action")] : []),
    duration(data.durationMs),
  ];
  const worst = present.at(-1) ?? RESULTS.passed;
  return `${theme.fg(worst.color, worst.sign)} ${theme.fg("muted", `hooks · ${parts.join(" · ")}`)}`;
}

function details(segment, tools, theme) {
  if (segment.rows.length === 0) return [];
  const { toolCallId, ...labels } = segment.eventContext;
  const words = Object.values(labels);
  if (tools?.length > 1) words.push(`(call ${tools.findIndex((tool) => tool.toolCallId === toolCallId) + 1})`);
  if (segment.approved === false) words.push("· declined by the user");
  const head = theme.fg("dim", printable(words.join(" ")));
  return [`  ${head}`, ...segment.rows.map((row) => `    ${describe(row, segment, theme)}`)];
}

function describe(row, segment, theme) {
  const isHook = row.type === "hook";
  const result = isHook ? resultOf(row, segment) : { sign: "→", color: "accent" };
  const remarks = [isHook ? duration(row.durationMs) : `asks for ${row.actionType} on ${row.outcome}`];
  if (isHook && result !== RESULTS.passed && result !== RESULTS.failed) remarks.push(result.label);
  if (row.origin) remarks.push(`reacting to ${row.origin.hookRef} (${row.origin.outcome})`);
  const indent = row.origin ? "  " : "";
  const sign = theme.fg(result.color, result.sign);
  return `${indent}${sign} ${printable(row.hookRef)}  ${theme.fg("dim", printable(remarks.join(", ")))}`;
}
