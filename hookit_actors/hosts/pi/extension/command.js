// The `/hooks` command, and the changes that it and its panel can make.
import { CHOICE_ENTRY } from "./bridge.js";
import { Pager } from "./pager.js";
import { Panel } from "./panel.js";
import { printable } from "./text.js";
import { isEnabled, tally, tell, trouble, whyEnabled } from "./ui.js";

const USAGE = "Usage: /hooks [list | on REF | off REF | defaults | reload | approve]";
const VERBS = ["list", "on", "off", "defaults", "reload", "approve"];
const WARNING = "These Hooks run commands with your rights. Approval does not cover the scripts that they call.";

export function hooksCommand(pi, bridge) {
  return {
    description: "List, switch, reload and approve Hooks",
    getArgumentCompletions(typed) {
      const verb = /^(on|off) /.exec(typed)?.[1];
      const entries = (bridge.state?.entries ?? []).filter(({ ref }) => printable(ref) === ref);
      const values = verb ? entries.map(({ ref }) => `${verb} ${ref}`) : VERBS;
      const fitting = values.filter((value) => value.startsWith(typed) && value !== typed);
      return fitting.length ? fitting.map((value) => ({ value, label: value })) : null;
    },
    async handler(typed, ctx) {
      try {
        const said = await new Controls(pi, bridge, ctx).run(typed);
        if (said) tell(ctx, said, "info");
      } catch (error) {
        tell(ctx, `hookit: ${error.message}`);
      }
    },
  };
}

/** Each change resolves to a line for the user. */
class Controls {
  #pi;
  #bridge;
  #ctx;

  constructor(pi, bridge, ctx) {
    this.#pi = pi;
    this.#bridge = bridge;
    this.#ctx = ctx;
  }

  get state() {
    return this.#bridge.state;
  }

  run(typed) {
    const [, verb, ref] = /^(\S*)\s*(.*)$/s.exec(typed.trim());
    const switching = verb === "on" || verb === "off";
    if (verb === "") return this.#ctx.mode === "tui" ? this.#browse() : this.list();
    if (!VERBS.includes(verb) || switching !== (ref !== "")) throw new Error(USAGE);
    return switching ? this.switch(ref, verb === "on") : this[verb]();
  }

  async list() {
    await this.#request("ping");
    const lines = this.state.entries.map(
      (entry) => `${entry.ref} (${entry.kind}) is ${whyEnabled(entry)}: ${entry.command}`,
    );
    return [...trouble(this.state), ...this.state.notices, `Hooks: ${tally(this.state)}`, ...lines]
      .map(printable)
      .join("\n");
  }

  /** Without `on`, the entry is turned over. */
  async switch(ref, on = undefined) {
    this.#pi.appendEntry(CHOICE_ENTRY, await this.#request("switch", { ref, on }));
    const entry = this.state.entries.find((each) => each.ref === ref);
    return printable(`${ref} is ${!entry.direct && isEnabled(entry) ? "still " : ""}${whyEnabled(entry)}.`);
  }

  async defaults() {
    this.#pi.appendEntry(CHOICE_ENTRY, await this.#request("defaults"));
    return `This session follows the defaults: ${tally(this.state)}.`;
  }

  async reload(done = "Reloaded") {
    const known = new Set(this.state?.entries.map(({ ref }) => ref));
    await this.#bridge.reload(this.#ctx);
    if (this.state.problems.length) return "Nothing was reloaded: the Catalog is broken.";
    const left = this.state.entries.filter((entry) => entry.default && !isEnabled(entry) && !known.has(entry.ref));
    const refs = printable(left.map(({ ref }) => ref).join(", "));
    return `${done}: ${tally(this.state)}.${refs && ` This session has its own choice, which leaves off ${refs}.`}`;
  }

  async approve() {
    const { ui, mode, hasUI } = this.#ctx;
    if (!hasUI) throw new Error("There is nobody to ask here. Run `hookit trust`.");
    const { path, text, approved } = await this.#request("review");
    if (approved) return this.reload("The project file is already approved");
    const title = `Approve ${printable(path)}?`;
    const body = `${text}\n\n${WARNING}`;
    const yes =
      mode === "tui"
        ? await ui.custom(
            (tui, theme, _keys, done) => new Pager(title, body, { tui, theme, done }, { approving: true }),
          )
        : await ui.confirm(title, body);
    if (yes !== true) return "Not approved; nothing has changed.";
    await this.#request("approve");
    return this.reload("Approved");
  }

  async #browse() {
    let said = await this.#request("ping").catch((error) => error.message);
    const open = (tui, theme, _keys, done) => new Panel(this, said, { tui, theme, done });
    while ((await this.#ctx.ui.custom(open)) === "approve") said = await this.approve().catch((error) => error.message);
  }

  #request(method, body) {
    return this.#bridge.request(this.#ctx, method, body);
  }
}
