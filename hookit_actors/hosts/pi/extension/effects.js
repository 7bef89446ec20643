// Delivering Effects through Pi's API. The engine decides when a message arrives, and sends that as `sendOptions`.
import { tame } from "./text.js";
import { tell } from "./ui.js";

const customMessage = (text, display = true) => ({ customType: "hookit", content: tame(text), display });

const ACTIONS = {
  interrupt: (_action, { ctx }) => ctx.abort(),
  shutdown({ interrupt }, { ctx }) {
    if (interrupt) ctx.abort();
    if (!ctx.hasUI) throw new Error(`Pi cannot be shut down in ${ctx.mode} mode`);
    ctx.shutdown();
  },
  compact: ({ instructions }, { ctx, failed }) => ctx.compact({ customInstructions: instructions, onError: failed }),
  message: (action, host) => (action.sendAs === "user" ? sendAsUser(action, host) : sendCustom(action, host)),
  "emit-custom-event": ({ name, data }, { pi }) => pi.events.emit(name, data),
};

const EFFECTS = {
  "request-action": ({ action, sendOptions }, host) => ACTIONS[action.type]({ ...action, sendOptions }, host),
  present: ({ message, severity }, { ctx }) => tell(ctx, message, severity),
  "request-corrective-turn"({ message }, { pi, unanswered }) {
    if (!unanswered) pi.sendMessage(customMessage(message), { triggerTurn: true });
  },
};

function sendAsUser({ message, sendOptions }, { pi, unanswered, ownPrompts }) {
  if (unanswered) throw new Error("the run failed or was aborted, and a user's message would start another");
  const text = tame(message);
  ownPrompts.add(text);
  pi.sendUserMessage(text, { deliverAs: sendOptions.deliverAs, expandPromptTemplates: true });
}

function sendCustom({ message, sendOptions }, { pi, unanswered }) {
  pi.sendMessage(customMessage(message), unanswered ? { ...sendOptions, triggerTurn: false } : sendOptions);
}

export class Effects {
  #pi;
  #ownPrompts = new Set();

  constructor(pi) {
    this.#pi = pi;
  }

  /** In order. One that fails is reported, and stops no later one. No turn follows one that ended `unanswered`. */
  deliver(ctx, effects, { unanswered }) {
    const host = { pi: this.#pi, ctx, unanswered, ownPrompts: this.#ownPrompts };
    for (const effect of effects) {
      const name = effect.action ? `${effect.action.type} Action of ${effect.hookRef}` : `${effect.type} Effect`;
      const failed = (error) => tell(ctx, `hookit: the ${name} could not be delivered: ${error.message}`);
      try {
        EFFECTS[effect.type](effect, { ...host, failed });
      } catch (error) {
        failed(error);
      }
    }
  }

  /** The model reads the texts after the next prompt or, in a run, after this turn's results. They start no turn. */
  addContext(ctx, texts) {
    const options = ctx.isIdle() ? { deliverAs: "nextTurn" } : { triggerTurn: false };
    this.#pi.sendMessage(customMessage(texts.join("\n\n"), false), options);
  }

  /** Whether an `input` event comes from one of our own `message` Actions. */
  isOwnPrompt({ source, text }) {
    return source === "extension" && this.#ownPrompts.has(text);
  }
}
