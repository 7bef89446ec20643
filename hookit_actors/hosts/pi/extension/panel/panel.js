// The list that `/hooks` opens in a terminal, and its menu.
import { printable } from "../text.js";
import { tally, trouble } from "../ui.js";
import { Edits } from "./edits.js";
import { EntryList } from "./entry-list.js";

const KEYS = [
  "enter on/off · tab details · ctrl+o install, update, edit… · esc close",
  "ctrl+e enabled only · ctrl+d defaults · ctrl+r reload · ctrl+a approve",
];
const MAX_REPORT_LINES = 4;

export async function showPanel(ctx, bridge, controls) {
  const panel = new Panel(ctx, bridge, controls);
  const list = new EntryList(panel);
  await panel.report(bridge.request(ctx, "ping"));
  // A step that has screens of its own closes the list, which comes back when the step is over.
  for (let step = await list.show(ctx.ui); step; step = await list.show(ctx.ui)) await panel.report(step());
}

/** The content of the panel's EntryList. */
class Panel {
  #ctx;
  #bridge;
  #controls;
  #edits;
  #enabledOnly = false;
  #report;

  constructor(ctx, bridge, controls) {
    this.#ctx = ctx;
    this.#bridge = bridge;
    this.#controls = controls;
    this.#edits = new Edits(ctx, bridge, controls);
  }

  /** Show the text that a step resolves to, or why it failed. */
  async report(step) {
    try {
      this.#report = { color: "accent", text: (await step) ?? "" };
    } catch (error) {
      this.#report = { color: "error", text: error.message };
    }
  }

  entries() {
    const entries = this.#bridge.state?.entries ?? [];
    return this.#enabledOnly ? entries.filter(({ enabled }) => enabled) : entries;
  }

  empty() {
    if (!this.#bridge.state?.loaded) return "Nothing to show.";
    return this.#enabledOnly ? "Nothing is enabled." : "There are no Hooks yet. Press ctrl+o to install some.";
  }

  title() {
    const { state } = this.#bridge;
    if (!state?.loaded) return { text: "Hooks", remark: "" };
    const whose = state.ownChoice ? "this session's own choice" : "the defaults";
    const filter = this.#enabledOnly ? "; showing only those" : "";
    return { text: "Hooks", remark: `${tally(state)}, by ${whose}${filter}` };
  }

  head() {
    const { state } = this.#bridge;
    if (!state) return [{ color: "error", text: "The engine has stopped. Reload to start it again." }];
    return [
      ...trouble(state).map((text) => ({ color: "error", text })),
      ...state.notices.map((text) => ({ color: "warning", text })),
    ];
  }

  foot() {
    const { color, text } = this.#report;
    const lines = text.split("\n");
    if (lines.length > MAX_REPORT_LINES) lines.splice(MAX_REPORT_LINES, Infinity, "…");
    return [...lines.map((line) => ({ color, text: line })), ...KEYS.map((line) => ({ color: "dim", text: line }))];
  }

  row(entry) {
    const color = entry.enabled ? "success" : "dim";
    const warnings = this.#warnings(entry);
    const status = warnings.length
      ? { color: "warning", text: `${entry.status} ! ${warnings.join(", ")}` }
      : { color, text: entry.status };
    return {
      mark: { color, text: markOf(entry) },
      cells: [{ color: "muted", text: entry.place }, { color: "muted", text: entry.kind }, status],
    };
  }

  facts(entry) {
    if (entry.place === "managed") return { state: "required; no session or project can switch it off" };
    const byDefault = `${entry.default ? "on" : "off"} by default`;
    return { state: [entry.status, byDefault, ...this.#warnings(entry)].join("; ") };
  }

  onKey(is, entry, screen) {
    const runHere = (step) => this.report(step).then(() => screen.tui.requestRender());
    const isSwitch = is("enter") || (is("space") && !screen.isSearching);
    if (is("ctrl+o")) screen.done(() => this.#menu(entry));
    else if (is("ctrl+a")) screen.done(() => this.#controls.approve());
    else if (is("ctrl+e")) this.#enabledOnly = !this.#enabledOnly;
    else if (is("ctrl+d")) runHere(this.#controls.defaults());
    else if (is("ctrl+r")) runHere(this.#controls.reload());
    else if (entry && isSwitch) runHere(this.#controls.switch(entry.ref));
    else return false;
    return true;
  }

  #warnings({ ref, missing }) {
    const warnings = [];
    if (missing.length) warnings.push(`${missing.length} missing`);
    if (this.#bridge.vanished.has(ref)) warnings.push("gone upstream");
    return warnings;
  }

  async #menu(entry) {
    const edits = this.#edits;
    const steps = new Map([
      ["Install from a repository", () => edits.install()],
      ["Check for updates", () => edits.update()],
      ["Make a Preset", () => edits.makePreset()],
    ]);
    if (entry && entry.place !== "managed") {
      const ref = printable(entry.ref);
      steps.set(`Turn ${ref} ${entry.default ? "off" : "on"} by default`, () => edits.switchDefault(entry));
      if (entry.kind === "preset" && !entry.inPackage) steps.set(`Edit ${ref}`, () => edits.editPreset(entry));
      if (entry.fromRepository && !entry.inPackage) steps.set(`Update ${ref}`, () => edits.update(entry));
      steps.set(`Remove ${ref}`, () => edits.remove(entry));
    }
    const chosen = await this.#ctx.ui.select("Change the Catalog's files", [...steps.keys()]);
    return steps.get(chosen)?.();
  }
}

function markOf({ place, direct, enabled }) {
  if (place === "managed") return "■";
  if (direct) return "●";
  return enabled ? "◐" : "○";
}
