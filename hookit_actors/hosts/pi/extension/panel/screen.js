// What the panel's screens share.
import { matchesKey, truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { printable } from "../text.js";

/** Show the component that `create({ tui, theme, done })` makes. Resolves to what it passes to `done`. */
export function show(ui, create) {
  return ui.custom((tui, theme, _keys, done) => create({ tui, theme, done }));
}

/** A function that tells whether this input is one of some keys. */
export function keyTest(data) {
  return (...keys) => keys.some((key) => matchesKey(data, key));
}

/** The lines between two rules, with a margin. */
export function framed(lines, width, theme) {
  const rule = theme.fg("border", "─".repeat(width));
  return [rule, ...lines.map((line) => truncateToWidth(` ${line}`, width, "…")), rule];
}

/** Text wrapped to fit inside the frame. */
export function wrapped(text, width) {
  return wrapTextWithAnsi(text, Math.max(1, width - 2));
}

/** Wait for `work` behind a line of text. Resolves to its result, or to undefined if the user stops waiting. */
export async function showWhile(ui, text, work) {
  const finished = await show(ui, ({ theme, done }) => {
    work.catch(() => {}).then(() => done(true));
    return {
      render: (width) => framed([...wrapped(printable(text), width), theme.fg("dim", "esc cancel")], width, theme),
      handleInput: (data) => keyTest(data)("escape", "ctrl+c") && done(false),
      invalidate() {},
    };
  });
  return finished ? work : undefined;
}
