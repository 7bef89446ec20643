// Long text, such as a project file to approve. Pi's own dialog does not scroll, so padding could hide a Hook there.
import { matchesKey, truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";

const OTHER_LINES = 10;

export class Pager {
  #title;
  #text;
  #screen;
  #approving;
  #top = 0;
  #height = 1;
  #seenAll = false;

  constructor(title, text, screen, { approving = false } = {}) {
    this.#approving = approving;
    this.#title = title;
    this.#text = text;
    this.#screen = screen;
  }

  invalidate() {}

  handleInput(data) {
    const is = (...keys) => keys.some((key) => matchesKey(data, key));
    if (is("escape", "ctrl+c", "n")) return this.#screen.done(false);
    if (is("y") && this.#approving && this.#seenAll) return this.#screen.done(true);
    if (is("up", "down")) this.#top += is("up") ? -1 : 1;
    if (is("pageUp", "pageDown", "space")) this.#top += is("pageUp") ? -this.#height : this.#height;
    this.#screen.tui.requestRender();
  }

  render(width) {
    const { theme, tui } = this.#screen;
    const wrapped = (text) => wrapTextWithAnsi(text, Math.max(1, width - 2));
    const [title, lines] = [wrapped(theme.bold(this.#title)), wrapped(this.#text)];
    this.#height = Math.max(1, tui.terminal.rows - OTHER_LINES - title.length);
    this.#top = Math.max(0, Math.min(this.#top, lines.length - this.#height));
    const shown = lines.slice(this.#top, this.#top + this.#height);
    const end = this.#top + shown.length;
    this.#seenAll ||= end === lines.length;
    const place =
      shown.length < lines.length ? `lines ${this.#top + 1}–${end} of ${lines.length} · ↑↓ space scroll · ` : "";
    const approval = this.#seenAll ? "y approve" : "read to the end to approve";
    const keys = place + (this.#approving ? `${approval} · esc cancel` : "esc back");
    const rule = theme.fg("border", "─".repeat(width));
    const body = [...title, ...shown, "", ...wrapped(theme.fg("dim", keys))];
    return [rule, ...body.map((line) => truncateToWidth(` ${line}`, width, "…")), rule];
  }
}
