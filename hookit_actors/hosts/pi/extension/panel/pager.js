// Long text, such as a project file to approve. Pi's own dialog does not scroll, so padding could hide a Hook there.
import { framed, keyTest, show, wrapped } from "./screen.js";

const OTHER_LINES = 10;

/** With a `verb`, resolves to true if the user reads to the end and agrees to that. */
export function showPager(ui, page) {
  return show(ui, (screen) => new Pager(page, screen));
}

export class Pager {
  #page;
  #screen;
  #top = 0;
  #height = 1;
  #hasSeenAll = false;

  /** `page` has a `title` and a `body` that are safe for a terminal, and maybe a `verb`. */
  constructor(page, screen) {
    this.#page = page;
    this.#screen = screen;
  }

  invalidate() {}

  handleInput(data) {
    const is = keyTest(data);
    if (is("escape", "ctrl+c", "n")) return this.#screen.done(false);
    if (is("y") && this.#page.verb && this.#hasSeenAll) return this.#screen.done(true);
    if (is("up")) this.#top -= 1;
    if (is("down")) this.#top += 1;
    if (is("pageUp")) this.#top -= this.#height;
    if (is("pageDown", "space")) this.#top += this.#height;
    this.#screen.tui.requestRender();
  }

  render(width) {
    const { theme, tui } = this.#screen;
    const title = wrapped(theme.bold(this.#page.title), width);
    const lines = wrapped(this.#page.body, width);
    this.#height = Math.max(1, tui.terminal.rows - OTHER_LINES - title.length);
    this.#top = Math.max(0, Math.min(this.#top, lines.length - this.#height));
    const shown = lines.slice(this.#top, this.#top + this.#height);
    const end = this.#top + shown.length;
    this.#hasSeenAll ||= end === lines.length;

    const place =
      shown.length < lines.length ? [`lines ${this.#top + 1}–${end} of ${lines.length}`, "↑↓ space scroll"] : [];
    const keys = [...place, ...this.#answerKeys()].join(" · ");
    return framed([...title, ...shown, "", ...wrapped(theme.fg("dim", keys), width)], width, theme);
  }

  #answerKeys() {
    const { verb } = this.#page;
    if (!verb) return ["esc back"];
    return [this.#hasSeenAll ? `y ${verb}` : `read to the end to ${verb}`, "esc cancel"];
  }
}
