// A searchable list of entries, with the selected one's fields below it.
import { Input, truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import { printable } from "../text.js";
import { Pager } from "./pager.js";
import { framed, keyTest, show, wrapped } from "./screen.js";

const PI_LINES = 6; // Its footer, and a little of the transcript.
const MAX_ROWS = 12;
const MAX_HEAD_LINES = 8;
const DETAIL_LINES = 9;
const MAX_COLUMN_SHARE = 0.5;

/**
 * One list can be shown many times, and keeps its search and its place. `content` says what it holds:
 * - `entries()`, and `empty()`, the text for none;
 * - `title()`, a `{ text, remark }`, and `head()` and `foot()`, lines of `{ color, text }` above and below the list;
 * - `row(entry)`: its `mark` and the `cells` after its reference, each `{ color, text }`;
 * - `facts(entry)`: fields to show before the entry's own, if any;
 * - `onKey(is, entry, screen)`: true if it took the key.
 */
export class EntryList {
  #content;
  #screen;
  #search = new Input({ prompt: "Search: " });
  #cursor = 0;
  #pager;

  constructor(content) {
    this.#content = content;
  }

  /** Resolves to what `onKey` passes to `screen.done`, or to undefined after Escape. */
  show(ui) {
    return show(ui, (screen) => {
      this.#screen = screen;
      return this;
    });
  }

  get isSearching() {
    return this.#search.getValue() !== "";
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
    const is = keyTest(data);
    const entry = this.#selected(this.#found());
    if (is("escape", "ctrl+c")) this.#screen.done();
    else if (is("up")) this.#cursor -= 1;
    else if (is("down")) this.#cursor += 1;
    else if (is("pageUp")) this.#cursor -= MAX_ROWS;
    else if (is("pageDown")) this.#cursor += MAX_ROWS;
    else if (entry && is("tab")) this.#showInFull(entry);
    else if (!this.#content.onKey(is, entry, { ...this.#screen, isSearching: this.isSearching })) {
      this.#search.handleInput(data);
      this.#cursor = 0;
    }
    this.#screen.tui.requestRender();
  }

  render(width) {
    if (this.#pager) return this.#pager.render(width);
    const { theme, tui } = this.#screen;
    const prose = ({ color, text }) => wrapped(theme.fg(color, printable(text)), width);
    const title = this.#content.title();
    const head = [
      theme.bold(printable(title.text)) + theme.fg("muted", `  ${printable(title.remark)}`),
      ...cut(this.#content.head().flatMap(prose), MAX_HEAD_LINES, theme.fg("dim", "…")),
      ...this.#search.render(Math.max(1, width - 2)),
    ];
    const foot = this.#content.foot().flatMap(prose);

    // The panel stands on the bottom of the screen, so its rows would jump whenever its height changed.
    const room = Math.max(2, tui.terminal.rows - PI_LINES - head.length - foot.length - 3);
    const listHeight = Math.max(1, Math.min(MAX_ROWS, Math.floor(room / 2), this.#content.entries().length));
    const detailsHeight = Math.max(1, Math.min(DETAIL_LINES, room - listHeight - 1));
    const found = this.#found();
    const entry = this.#selected(found);
    const details = entry ? wrapped(this.#details(entry), width) : [];
    const body = [
      ...padded(this.#rows(found, listHeight, width), listHeight + 1),
      ...padded(cut(details, detailsHeight, theme.fg("dim", "… tab shows the rest")), detailsHeight),
    ];
    return framed([...head, ...body, ...foot], width, theme);
  }

  /** The entries that hold every word of the search, in their order. */
  #found() {
    const words = this.#search.getValue().toLowerCase().split(/\s+/);
    return this.#content.entries().filter(({ ref, kind, description, command }) => {
      const text = `${ref} ${kind} ${description} ${command}`.toLowerCase();
      return words.every((word) => text.includes(word));
    });
  }

  /** The entry at the cursor, which is first brought back within the list. */
  #selected(found) {
    this.#cursor = Math.max(0, Math.min(this.#cursor, found.length - 1));
    return found[this.#cursor];
  }

  #showInFull(entry) {
    const done = () => {
      this.#pager = undefined;
      this.#screen.tui.requestRender();
    };
    this.#pager = new Pager({ title: printable(entry.ref), body: this.#details(entry) }, { ...this.#screen, done });
  }

  #rows(found, height, width) {
    const { theme } = this.#screen;
    if (found.length === 0) {
      return [theme.fg("muted", this.isSearching ? "Nothing matches the search." : this.#content.empty())];
    }
    const first = Math.max(0, Math.min(this.#cursor - Math.floor(height / 2), found.length - height));
    const rows = found.slice(first, first + height).map((entry, index) => {
      const isSelected = first + index === this.#cursor;
      const { mark, cells } = this.#content.row(entry);
      const ref = { color: isSelected ? "accent" : "text", text: entry.ref };
      const arrow = isSelected ? theme.fg("accent", "→") : " ";
      const columns = [ref, ...cells].map(({ color, text }) => theme.fg(color, printable(text)));
      return { start: `${arrow} ${theme.fg(mark.color, mark.text)}`, columns, gist: printable(gistOf(entry)) };
    });
    const widths = rows[0].columns.map((_, column) => {
      const widest = Math.max(...rows.map(({ columns }) => visibleWidth(columns[column])));
      return Math.min(widest, Math.ceil(width * MAX_COLUMN_SHARE));
    });
    const lines = rows.map(({ start, columns, gist }) => {
      const fitted = columns.map((text, column) => truncateToWidth(text, widths[column], "…", true));
      return `${start} ${fitted.join("  ")}  ${theme.fg("dim", gist)}`;
    });
    if (found.length > height) lines.push(theme.fg("dim", `  ${this.#cursor + 1} of ${found.length}`));
    return lines;
  }

  #details(entry) {
    const { theme } = this.#screen;
    const fields = { ...this.#content.facts?.(entry), ...entry.fields };
    const lines = Object.entries(fields).flatMap(([key, value]) => {
      const label = theme.fg("muted", printable(`${key}:`).padEnd(9));
      if (!Array.isArray(value)) return [`${label} ${printable(value)}`];
      return [label, ...value.map((line) => `  | ${printable(line)}`)];
    });
    return [printable(entry.description || entry.ref), ...lines].join("\n");
  }
}

/** The command, unless that is only a verdict and the filter or `match` does the work. */
function gistOf({ command, description }) {
  return ["true", "false"].includes(command) && description ? description : command;
}

function padded(lines, height) {
  return [...lines, ...Array(Math.max(0, height - lines.length)).fill("")];
}

function cut(lines, height, lastLine) {
  return lines.length > height ? [...lines.slice(0, height - 1), lastLine] : lines;
}
