// The session's engine: started when needed, restarted within bounds, and its latest state.
import { Dialogs } from "./dialogs.js";
import { Lost, PythonProcess } from "./process.js";
import { announce, showStatus, tell } from "./ui.js";

export const CHOICE_ENTRY = "hookit-config";
const MAX_LOSSES = 3;
const LOSS_WINDOW_MS = 60_000;
const ADVICE =
  "The user can run /hooks reload to start it again. If that fails, reinstall hookit-actors and run `hookit pi install`.";

export class Bridge {
  /** What the engine last said of its Catalog. Undefined while there is no engine. */
  state;
  /** The last state that had a Catalog. It outlasts the engine, so that a reload can tell which entries are new. */
  lastLoaded = { entries: [] };
  /** The installed entries that were found to be gone from their repository. */
  vanished = new Set();
  dialogs = new Dialogs();
  closed = false;
  #python;
  #engine;
  #engineHasUI;
  #editor;
  #losses = [];
  #restoring;
  #lastKey = 0;

  constructor(python) {
    this.#python = python;
  }

  /** Pi does not wait for this: requests queue behind the loading of the Catalog. */
  start(ctx) {
    if (ctx.hasUI !== this.#engineHasUI) this.#stop(); // A program that embeds Pi can bring its UI later.
    this.request(ctx, "ping").catch((error) => {
      if (!this.closed) tell(ctx, `hookit: ${error.message}`);
    });
  }

  async request(ctx, method, body) {
    try {
      return await this.#running(ctx).request(method, body);
    } catch (error) {
      throw error instanceof Lost ? new Error(`${error.message}. ${ADVICE}`) : error;
    }
  }

  /** A request that runs Hooks. Once `signal` aborts, the engine is told, and still replies. */
  async evaluate(ctx, method, body, signal = undefined) {
    const key = ++this.#lastKey;
    const abort = () => this.#engine?.post("abort", { key });
    signal?.addEventListener("abort", abort);
    try {
      return await this.request(ctx, method, { ...body, key });
    } finally {
      signal?.removeEventListener("abort", abort);
    }
  }

  /** Whether the engine says that a Hook is enabled for this event of Pi's. */
  async isHooked(ctx, name) {
    await this.#restoring;
    // If the engine does not answer, `start` or the next tool call says so.
    if (!this.state) await this.request(ctx, "ping").catch(() => {});
    return Boolean(this.state?.hookedEvents.includes(name));
  }

  async reload(ctx) {
    this.#losses = [];
    await this.request(ctx, "load", situation(ctx));
  }

  /** Follow the choice of entries on the branch that the session is now on. */
  restore(ctx) {
    this.#restoring = this.#engine?.post("restore", { stored: storedChoices(ctx) });
  }

  /** Call `work` with a process that edits Catalog files. It is closed when `work` or the session ends. */
  async withEditor(ctx, work) {
    const args = ["hookit_actors.hosts.pi._editor"];
    const editor = new PythonProcess({ name: "editing", python: this.#python, args, cwd: ctx.cwd });
    this.#editor = editor;
    try {
      return await work(editor);
    } finally {
      await editor.close();
    }
  }

  async close() {
    this.closed = true;
    await Promise.all([this.#stop(), this.#editor?.close()]);
  }

  async #stop() {
    const engine = this.#engine;
    this.#forgetEngine();
    await engine?.close();
  }

  #running(ctx) {
    if (this.closed) throw new Error("the session has ended.");
    if (this.#engine) return this.#engine;
    this.#losses = this.#losses.filter(({ at }) => performance.now() - at < LOSS_WINDOW_MS);
    if (this.#losses.length >= MAX_LOSSES) {
      const cause = this.#losses.at(-1).error.message;
      throw new Lost(`${cause}, and is left alone after ${MAX_LOSSES} failures in a minute`);
    }
    const where = situation(ctx);
    this.#engineHasUI = ctx.hasUI;
    const args = ["hookit_actors.hosts.pi", ...(ctx.hasUI ? ["--ui"] : [])];
    const command = { name: "engine", python: this.#python, args };
    this.#engine = new PythonProcess(command, {
      onMessage: (message) => this.#receive(ctx, message),
      onLost: (error) => {
        this.#losses.push({ at: performance.now(), error });
        this.#forgetEngine();
        showStatus(ctx, undefined, error.message);
      },
      onTick: () => {
        if (isDisposed(ctx)) this.#stop();
      },
    });
    this.#engine.post("load", where);
    return this.#engine;
  }

  async #receive(ctx, message) {
    const engine = this.#engine;
    switch (message.type) {
      case "state":
        announce(ctx, this.state, message.state);
        this.state = message.state;
        if (this.state.loaded) this.lastLoaded = this.state;
        return showStatus(ctx, this.state);
      case "warning":
        return tell(ctx, `hookit: ${message.text}`, "warning");
      case "ask": {
        const answer = await this.dialogs.ask(ctx, message);
        return engine.post("answer", { id: message.id, approved: answer === true });
      }
      case "withdraw":
        return this.dialogs.withdraw(message.id);
    }
  }

  #forgetEngine() {
    this.#engine = undefined;
    this.state = undefined;
    this.dialogs.withdrawAll();
  }
}

/** The SDK's `dispose()` sends no event. Its only sign is that `ctx` throws from then on. */
function isDisposed(ctx) {
  try {
    ctx.isIdle();
    return false;
  } catch {
    return true;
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
