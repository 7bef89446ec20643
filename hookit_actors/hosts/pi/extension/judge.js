// Taking one of Pi's events to the engine, and carrying out the Plan that comes back.
import { contextOf, endsUnanswered, payloadOf, PI_EVENTS } from "./events.js";
import { changedResult, detailsText } from "./results.js";
import { tame } from "./text.js";
import { tell } from "./ui.js";

const ABORT_TIMEOUT_MS = 2000;

export class Judge {
  #bridge;
  #effects;
  #reports;
  #toldFault;
  #abortTimeout = ABORT_TIMEOUT_MS;

  constructor(bridge, effects, reports) {
    this.#bridge = bridge;
    this.#effects = effects;
    this.#reports = reports;
  }

  runStarted() {
    this.#toldFault = undefined;
    this.#abortTimeout = ABORT_TIMEOUT_MS;
  }

  /** What Pi's handler returns. It never throws: Pi would let a result, a prompt or a session change through. */
  async handle(event, ctx) {
    const kind = PI_EVENTS[event.type];
    try {
      const record = this.#reports.begin(event);
      if (kind.onlyIfHooked && !(await this.#bridge.isHooked(ctx, event.type))) return undefined;

      const signal = kind.outsideRun ? event.signal : ctx.signal;
      const abort = event.aborted ? AbortSignal.abort() : signal;
      const answer = await unlessAbandoned(this.#judge(event, ctx, signal, record), abort, this.#abortTimeout);
      if (answer !== ABANDONED) return answer;
      this.#abortTimeout = 0; // For the rest of this run, or the waits would add up.
      return kind.refuse?.("The run was aborted before the Hooks had answered.");
    } catch (error) {
      const reason = `hookit-actors could not evaluate this ${event.type}, so it fails closed: ${error.message}`;
      // One fault fails every Event of a run. Once is enough to hear of it.
      const isNews = kind.outsideRun || error.message !== this.#toldFault;
      if (isNews && !this.#bridge.closed) tell(ctx, reason);
      this.#toldFault = error.message;
      return kind.refuse?.(tame(reason));
    }
  }

  async #judge(event, ctx, signal, record) {
    const { refuse, endsTurn } = PI_EVENTS[event.type];
    const payload = payloadOf(event);
    const request = { event: payload, context: contextOf(ctx, signal), can_ask: ctx.hasUI };
    const plan = await this.#bridge.evaluate(ctx, "evaluate", request, signal);
    if (this.#bridge.closed) return refuse?.("The session has ended.");

    const unanswered = endsTurn && endsUnanswered(event, signal);
    if (plan.step === "refuse" && plan.reason) tell(ctx, plan.reason);
    this.#effects.deliver(ctx, plan.effects, { unanswered });
    if (unanswered && plan.effects.some(({ type }) => type === "request-corrective-turn")) {
      // An aborted `agent_end` starts the count afresh, so the turn that was not taken costs no later one.
      await this.#bridge.evaluate(ctx, "evaluate", { ...request, context: { aborted: true } });
    }

    const approved = plan.step === "ask" ? await this.#ask(ctx, payload, plan.question, signal) : undefined;
    const proceeds = plan.step === "proceed" || approved === true;
    const isStoppedPrompt = event.type === "input" && !proceeds;
    if (plan.context.length && !isStoppedPrompt) this.#effects.addContext(ctx, plan.context);
    record(plan.rows, { eventContext: plan.labels, approved });

    if (proceeds) return this.#proceed(event, ctx, plan, signal);
    const declined = plan.step === "ask" ? "\nThe user was asked, and did not allow it." : "";
    return refuse?.(tame(plan.reason + declined));
  }

  /** True or false, or undefined if the dialog was taken down first. */
  async #ask(ctx, event, question, signal) {
    const approved = await this.#bridge.dialogs.ask(ctx, { ...question, id: Symbol() }, signal);
    // Over RPC the person may be anyone, anywhere.
    const by = ctx.mode === "tui" ? process.env.USER : undefined;
    if (approved !== undefined) await this.#bridge.request(ctx, "record_answer", { event, approved, by });
    return approved;
  }

  async #proceed(event, ctx, plan, signal) {
    if (plan.input) {
      replaceInput(event.input, plan.input);
      // Pi's screen and transcript go on showing the call as the model made it.
      tell(ctx, plan.notice, "warning");
    }
    if (plan.result) return changedResult(event, plan.result);
    const text = plan.checkDetails ? detailsText(event) : "";
    if (text && !(await this.#bridge.evaluate(ctx, "is_clean", { text }, signal))) return { details: {} };
    return undefined;
  }
}

/** Pi runs the very object that it showed us. An assignment would take a key `__proto__` for the prototype. */
function replaceInput(input, changed) {
  for (const key of Object.keys(input)) delete input[key];
  Object.defineProperties(input, Object.getOwnPropertyDescriptors(changed));
}

const ABANDONED = Symbol("abandoned");

/**
 * Pi can neither abort nor quit while a handler waits, and reactive Hooks ignore an abort. So shortly after one
 * this gives up and resolves to ABANDONED. The work goes on, and its Effects are delivered when it ends.
 */
function unlessAbandoned(work, signal, timeout) {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    let timer;
    const countDown = () => {
      timer = setTimeout(resolve, timeout, ABANDONED);
    };
    if (signal.aborted) countDown();
    else signal.addEventListener("abort", countDown);
    work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", countDown);
    });
  });
}
