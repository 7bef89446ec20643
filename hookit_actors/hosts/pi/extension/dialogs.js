// Yes-or-no questions, in Pi's own dialog.
import { printable, tame } from "./text.js";

export class Dialogs {
  #open = new Map();

  /** The person's answer, or undefined if the question was withdrawn or `signal` aborted first. Never rejects. */
  async ask(ctx, { id, question, details }, signal = undefined) {
    const withdrawal = new AbortController();
    const over = AbortSignal.any([withdrawal.signal, signal].filter(Boolean));
    this.#open.set(id, withdrawal);
    try {
      const answer = await ctx.ui.confirm(tame(question), details.map(printable).join("\n"), { signal: over });
      return over.aborted ? undefined : answer === true;
    } catch {
      return undefined;
    } finally {
      this.#open.delete(id);
    }
  }

  withdraw(id) {
    this.#open.get(id)?.abort();
  }

  withdrawAll() {
    for (const withdrawal of this.#open.values()) withdrawal.abort();
  }
}
