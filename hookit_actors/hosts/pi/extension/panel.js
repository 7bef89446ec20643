// The searchable list that `/hooks` opens in a terminal.
import { Input, matchesKey, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { Pager } from "./pager.js";
import { printable } from "./text.js";
import { isEnabled, tally, trouble, whyEnabled } from "./ui.js";

const KEYS = "enter on/off · tab details · ctrl+d defaults · ctrl+r reload · ctrl+a approve · esc close";
const PI_LINES = 6; // its footer, and a little of the transcript
const MAX_ROWS = 12;
const DETAIL_LINES = 9;

const fitted = (text, width) => truncateToWidth(text, width, "…", true);
// The panel stands on the bottom of the screen, so its rows would jump whenever its height changed.
const padded = (lines, height) => [...lines, ...Array(Math.max(0, height - lines.length)).fill("")];

export class Panel {
  #controls;
  #said;
  #screen;
  #search = new Input({ prompt: "Search: " });
  #cursor = 0;
  #pager;

  constructor(controls, said, screen) {
    this.#controls = controls;
    this.#said = said;
    this.#screen = screen;
  }

  get focused() {
    return this.#search.focused;
  }

  set focused(value) {
    this.#search.focused = value;
  }

  invalidate() {}

  handleInput(data) {
    if (this.#pager) return this.#pager.handleInput(data);
    const is = (...keys) => keys.some((key) => matchesKey(data, key));
    const entry = this.#found()[this.#cursor];
    if (is("escape", "ctrl+c")) return this.#screen.done();
    if (is("ctrl+a")) return this.#screen.done("approve");
    if (is("up", "down")) this.#cursor += is("up") ? -1 : 1;
    else if (is("pageUp", "pageDown")) this.#cursor += is("pageUp") ? -MAX_ROWS : MAX_ROWS;
    else if (is("ctrl+d")) this.#await(this.#controls.defaults());
    else if (is("ctrl+r")) this.#await(this.#controls.reload());
    else if (entry && is("tab")) this.#page(entry);
    else if (entry && (is("enter") || (is("space") && !this.#search.getValue()))) {
      this.#await(this.#controls.switch(entry.ref));
    } else {
      this.#search.handleInput(data);
      this.#cursor = 0;
    }
    this.#cursor = Math.max(0, Math.min(this.#cursor, this.#found().length - 1));
    this.#screen.tui.requestRender();
  }

  render(width) {
    if (this.#pager) return this.#pager.render(width);
    const { theme, tui } = this.#screen;
    const { state } = this.#controls;
    const inner = Math.max(1, width - 2);
    const prose = (color, ...lines) =>
      lines.flatMap((line) => wrapTextWithAnsi(theme.fg(color, printable(line)), inner));
    const whose = state?.ownChoice ? "this session's own choice" : "the defaults";
    const head = [
      theme.bold("Hooks") + theme.fg("muted", state?.loaded ? `  ${tally(state)}, by ${whose}` : ""),
      ...(state ? [...prose("error", ...trouble(state)).slice(0, 6), ...prose("warning", ...state.notices)] : []),
      ...this.#search.render(inner),
    ];
    const said = this.#said ?? (state ? "" : "The engine has stopped. Reload to start it again.");
    const foot = [...prose("accent", ...said.split("\n")).slice(0, 4), ...prose("dim", KEYS)];
    const found = this.#found();
    const room = Math.max(2, tui.terminal.rows - PI_LINES - head.length - foot.length - 3);
    const height = Math.max(1, Math.min(MAX_ROWS, room >> 1, state?.entries.length ?? 0));
    const list = this.#list(found, height, inner);
    const details = found[this.#cursor] ? wrapTextWithAnsi(this.#details(found[this.#cursor]), inner) : [];
    const spare = Math.max(1, room - height - 1);
    if (details.length > spare) details.splice(spare - 1, Infinity, theme.fg("dim", "… tab shows the rest"));
    const rule = theme.fg("border", "─".repeat(width));
    const body = [...head, ...padded(list, height + 1), ...padded(details, Math.min(spare, DETAIL_LINES)), ...foot];
    return [rule, ...body.map((line) => truncateToWidth(` ${line}`, width, "…")), rule];
  }

  #page(entry) {
    const done = () => {
      this.#pager = undefined;
      this.#screen.tui.requestRender();
    };
    this.#pager = new Pager(printable(entry.ref), this.#details(entry), { ...this.#screen, done });
  }

  async #await(change) {
    this.#said = await change.catch((error) => error.message);
    this.#screen.tui.requestRender();
  }

  /** The entries that hold every word of the search, in the Catalog's order. */
  #found() {
    const words = this.#search.getValue().toLowerCase().split(/\s+/);
    return (this.#controls.state?.entries ?? []).filter(({ ref, kind, description, command }) => {
      const text = `${ref} ${kind} ${description} ${command}`.toLowerCase();
      return words.every((word) => text.includes(word));
    });
  }

  #list(found, height, width) {
    const { theme } = this.#screen;
    const { state } = this.#controls;
    if (found.length === 0) {
      const empty = state?.loaded && state.entries.length === 0;
      return [
        theme.fg("muted", empty ? "There are no Hooks yet. `hookit init` writes a first set." : "Nothing to show."),
      ];
    }
    const first = Math.max(0, Math.min(this.#cursor - (height >> 1), found.length - height));
    const shown = found.slice(first, first + height);
    const cells = shown.map((entry) => [entry.ref, entry.kind, whyEnabled(entry)].map(printable));
    const widths = [0.4, 0.2, 0.3].map((share, column) =>
      Math.min(Math.ceil(width * share), Math.max(...cells.map((row) => visibleWidth(row[column])))),
    );
    const lines = shown.map((entry, index) => {
      const [ref, kind, why] = cells[index].map((cell, column) => fitted(cell, widths[column]));
      const here = first + index === this.#cursor;
      const color = isEnabled(entry) ? "success" : "dim";
      const mark = theme.fg(color, entry.direct ? "●" : isEnabled(entry) ? "◐" : "○");
      const rest = [theme.fg("muted", kind), theme.fg(color, why), theme.fg("dim", printable(entry.command))];
      return `${here ? theme.fg("accent", "→") : " "} ${mark} ${here ? theme.fg("accent", ref) : ref}  ${rest.join("  ")}`;
    });
    return found.length > height ? [...lines, theme.fg("dim", `  ${this.#cursor + 1} of ${found.length}`)] : lines;
  }

  #details(entry) {
    const { theme } = this.#screen;
    const fields = { state: `${whyEnabled(entry)}; ${entry.default ? "on" : "off"} by default`, ...entry.fields };
    const lines = Object.entries(fields).map(
      ([key, value]) => theme.fg("muted", `${key}:`.padEnd(9)) + ` ${printable(value)}`,
    );
    return [printable(entry.description || entry.ref), ...lines].join("\n");
  }
}
