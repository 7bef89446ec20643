// What `/hooks` and its panel can do to the session.
import { CHOICE_ENTRY } from "./bridge.js";
import { showPager } from "./panel/pager.js";
import { printable } from "./text.js";
import { tally, trouble } from "./ui.js";

const WARNING = "These Hooks run commands with your rights. Approval does not cover other files that they run.";

/** Each method resolves to a text for the user. */
export class Controls {
  #pi;
  #bridge;
  #ctx;

  constructor(pi, bridge, ctx) {
    this.#pi = pi;
    this.#bridge = bridge;
    this.#ctx = ctx;
  }

  get #state() {
    return this.#bridge.state;
  }

  async list() {
    await this.#request("ping");
    const state = this.#state;
    const lines = state.entries.map(({ ref, kind, status, command, place, file, fields }) => {
      const excluded = status === "excluded" ? ` ${fields.excluded}` : "";
      const origin = place === "global" ? "" : `, from the ${place} file ${file}`;
      return `${ref} (${kind}) is ${status}${excluded}${origin}: ${command}`;
    });
    return [...trouble(state), ...state.notices, `Hooks: ${tally(state)}`, ...lines].map(printable).join("\n");
  }

  /** Without `on`, the entry is turned over. */
  async switch(ref, on = undefined) {
    this.#pi.appendEntry(CHOICE_ENTRY, await this.#request("switch", { ref, on }));
    const { direct, enabled, status } = this.#state.entries.findLast((entry) => entry.ref === ref);
    const still = enabled && !direct ? "still " : "";
    return printable(`${ref} is ${still}${status}.`);
  }

  async defaults() {
    this.#pi.appendEntry(CHOICE_ENTRY, await this.#request("defaults"));
    return `This session follows the defaults: ${tally(this.#state)}.`;
  }

  /** `done` is how the text begins. */
  async reload(done = "Reloaded") {
    const defaultsBefore = this.#bridge.lastLoaded.entries.filter((entry) => entry.default).map(({ ref }) => ref);
    await this.#bridge.reload(this.#ctx);
    const state = this.#state;
    if (state.problems.length) return "Nothing was reloaded: the Catalog is broken.";
    const leftOff = state.entries
      .filter((entry) => entry.default && entry.status === "off" && !defaultsBefore.includes(entry.ref))
      .map(({ ref }) => ref);
    const remark = leftOff.length ? ` This session has its own choice, which leaves off ${leftOff.join(", ")}.` : "";
    return printable(`${done}: ${tally(state)}.${remark}`);
  }

  async approve() {
    const { ui, mode, hasUI } = this.#ctx;
    if (!hasUI) throw new Error("There is nobody to ask here. Run `hookit trust`.");
    const { path, text } = await this.#request("review");
    if (text === undefined) return this.reload("The project file is already approved");
    const title = `Approve ${printable(path)}?`;
    const body = `${text}\n\n${WARNING}`;
    const answer =
      mode === "tui" ? await showPager(ui, { title, body, verb: "approve" }) : await ui.confirm(title, body);
    if (answer !== true) return "Not approved; nothing has changed.";
    await this.#request("approve");
    return this.reload("Approved");
  }

  #request(method, body) {
    return this.#bridge.request(this.#ctx, method, body);
  }
}
