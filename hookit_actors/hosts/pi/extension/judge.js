// Taking one Native Event to the engine, and its Outcome back to Pi.
import { deliver } from "./effects.js";
import { contextOf, NATIVE_EVENTS, payloadOf } from "./events.js";
import { tame } from "./text.js";
import { tell } from "./ui.js";

const ABORT_PATIENCE_MS = 2000;

export class Judge {
  #pi;
  #bridge;
  #reports;
  #toldFault;
  #patience = ABORT_PATIENCE_MS;

  constructor(pi, bridge, reports) {
    this.#pi = pi;
    this.#bridge = bridge;
    this.#reports = reports;
  }

  runStarted() {
    this.#toldFault = undefined;
    this.#patience = ABORT_PATIENCE_MS;
  }

  /** What Pi's handler returns. It never throws: Pi would let a result or a session change through. */
  async handle(event, ctx) {
    const kind = NATIVE_EVENTS[event.type];
    let reason;
    try {
      const record = this.#reports.begin(event);
      if (this.#bridge.unwatched.has(keyOf(event))) return undefined;
      // A session change is the user's doing, and no part of the run that it may interrupt.
      const signal = kind.byUser ? undefined : ctx.signal;
      const aborted = event.aborted ? AbortSignal.abort() : signal;
      const verdict = await unlessAbandoned(this.#evaluate(event, ctx, signal, record), aborted, this.#patience);
      if (!verdict) this.#patience = 0; // for the rest of this run, or the waits would add up
      if (verdict?.outcome === "pass") return undefined;
      reason = verdict ? verdict.reason : "The run was aborted before the Hooks had answered.";
    } catch (error) {
      reason = `hookit-actors could not evaluate this ${event.type}, so it fails closed: ${error.message}`;
      // One fault fails every Event of a run. Once is enough to hear of it.
      if (!this.#bridge.closed && (kind.byUser || error.message !== this.#toldFault)) tell(ctx, reason);
      this.#toldFault = error.message;
    }
    return kind.refuse?.(tame(reason));
  }

  async #evaluate(event, ctx, signal, record) {
    const known = this.#bridge.unwatched; // taken first, so that an answer from before a change is not kept
    const body = { event: payloadOf(event), context: contextOf(ctx, signal) };
    const { outcome, unwatched } = await this.#bridge.request(ctx, "evaluate", body, signal);
    const [verdict] = outcome.eventOutcomes;
    if (unwatched) known.add(keyOf(event));
    if (this.#bridge.closed) return verdict;
    if (verdict.reason) tell(ctx, verdict.reason);
    deliver(this.#pi, ctx, outcome.effects);
    record(outcome.evaluationReport?.rows ?? []);
    return verdict;
  }
}

const keyOf = (event) => `${event.type} ${event.toolName ?? ""}`;

/**
 * Pi can neither abort nor quit while a handler waits, and reactive Hooks ignore an abort. So shortly after one
 * this gives up and resolves to undefined. The work goes on, and its Effects are delivered when it ends.
 */
function unlessAbandoned(work, signal, patience) {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    let timer;
    const countDown = () => (timer = setTimeout(resolve, patience));
    if (signal.aborted) countDown();
    else signal.addEventListener("abort", countDown);
    work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", countDown);
    });
  });
}
