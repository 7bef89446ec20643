// The session's engine: started when needed, restarted within bounds, and its latest state.
import { Dialogs } from "./dialogs.js";
import { EngineProcess, Lost } from "./process.js";
import { announce, showStatus, tell } from "./ui.js";

export const CHOICE_ENTRY = "hookit-config";
const MAX_LOSSES = 3;
const LOSS_WINDOW_MS = 60_000;
const ADVICE =
  "The user can run /hooks reload to start it again. If that fails, reinstall hookit-actors and run `hookit pi install`.";

export class Bridge {
  /** What the engine last said of its Catalog. Undefined while there is no engine. */
  state;
  /** The Events, by name and tool, that the engine said no enabled Hook can match. Replaced whenever that may have changed. */
  unwatched = new Set();
  closed = false;
  #python;
  #engine;
  #losses = [];
  #dialogs = new Dialogs();

  constructor(python) {
    this.#python = python;
  }

  /** Pi does not wait for this: requests queue behind the loading of the Catalog. */
  start(ctx) {
    this.request(ctx, "ping").catch((error) => this.closed || tell(ctx, `hookit: ${error.message}`));
  }

  async request(ctx, method, body, signal) {
    try {
      return await this.#running(ctx).request(method, body, signal);
    } catch (error) {
      throw error instanceof Lost ? new Error(`${error.message}. ${ADVICE}`) : error;
    }
  }

  async reload(ctx) {
    this.#losses = [];
    await this.request(ctx, "load", situation(ctx));
  }

  /** Follow the choice of entries on the branch that the session is now on. */
  restore(ctx) {
    this.unwatched = new Set();
    this.#engine?.post("restore", { stored: storedChoices(ctx) });
  }

  async close() {
    this.closed = true;
    this.#forget();
    await this.#engine?.close();
  }

  #running(ctx) {
    if (this.closed) throw new Error("the session has ended.");
    if (this.#engine) return this.#engine;
    this.#losses = this.#losses.filter(({ at }) => performance.now() - at < LOSS_WINDOW_MS);
    if (this.#losses.length >= MAX_LOSSES) {
      throw new Lost(
        `${this.#losses.at(-1).error.message}, and is left alone after ${MAX_LOSSES} failures in a minute`,
      );
    }
    const where = situation(ctx);
    this.#engine = new EngineProcess(this.#python, ctx.hasUI, {
      heard: (message) => this.#heard(ctx, message),
      lost: (error) => {
        this.#engine = undefined;
        this.#losses.push({ at: performance.now(), error });
        this.#forget();
        showStatus(ctx, undefined, error.message);
      },
    });
    this.#engine.post("load", where);
    return this.#engine;
  }

  #heard(ctx, message) {
    const engine = this.#engine;
    switch (message.type) {
      case "state":
        this.unwatched = new Set();
        announce(ctx, this.state, message.state);
        this.state = message.state;
        return showStatus(ctx, this.state);
      case "warning":
        return tell(ctx, `hookit: ${message.text}`, "warning");
      case "ask":
        return this.#dialogs.ask(ctx, message).then((approved) => engine.post("answer", { id: message.id, approved }));
      case "withdraw":
        return this.#dialogs.withdraw(message.id);
    }
  }

  #forget() {
    this.state = undefined;
    this.unwatched = new Set();
    this.#dialogs.withdrawAll();
  }
}

function situation(ctx) {
  const id = ctx.sessionManager.getSessionId();
  return { cwd: ctx.cwd, id, trusted: ctx.isProjectTrusted(), stored: storedChoices(ctx) };
}

function storedChoices(ctx) {
  const branch = ctx.sessionManager.getBranch();
  return branch
    .filter(({ type, customType }) => type === "custom" && customType === CHOICE_ENTRY)
    .map(({ data }) => data);
}
