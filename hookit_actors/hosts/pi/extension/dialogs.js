// The `ask` actor's questions, in Pi's own dialog.
import { printable, tame } from "./text.js";

export class Dialogs {
  #open = new Map();

  /** Never rejects. Only a yes gives true. */
  async ask(ctx, { id, question, details }) {
    const control = new AbortController();
    this.#open.set(id, control);
    try {
      const options = { signal: control.signal };
      return (await ctx.ui.confirm(tame(question), details.map(printable).join("\n"), options)) === true;
    } catch {
      return false;
    } finally {
      this.#open.delete(id);
    }
  }

  withdraw(id) {
    this.#open.get(id)?.abort();
  }

  withdrawAll() {
    for (const control of this.#open.values()) control.abort();
  }
}
