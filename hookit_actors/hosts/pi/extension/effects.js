// Delivering Effects through Pi's API.
import { tame } from "./text.js";
import { tell } from "./ui.js";

const custom = (text) => ({ customType: "hookit", content: tame(text), display: true });

const ACTIONS = {
  interrupt: (_action, { ctx }) => ctx.abort(),
  shutdown({ interrupt }, { ctx }) {
    if (interrupt) ctx.abort();
    if (!ctx.hasUI) throw new Error(`Pi cannot be shut down in ${ctx.mode} mode`);
    ctx.shutdown();
  },
  compact: ({ instructions }, { ctx, failed }) => ctx.compact({ customInstructions: instructions, onError: failed }),
  message({ message, delivery, sendAs, triggerTurn }, { pi }) {
    if (sendAs === "user") pi.sendUserMessage(tame(message), { deliverAs: delivery, expandPromptTemplates: true });
    // It only decides for an idle agent. An outright false would keep the message from a busy one.
    else pi.sendMessage(custom(message), { deliverAs: delivery, triggerTurn: triggerTurn || undefined });
  },
  "emit-custom-event": ({ name, data }, { pi }) => pi.events.emit(name, data),
};

const EFFECTS = {
  "request-action": ({ action }, host) => ACTIONS[action.type](action, host),
  present: ({ message, severity }, { ctx }) => tell(ctx, message, severity),
  "request-corrective-turn": ({ message }, { pi }) => pi.sendMessage(custom(message), { triggerTurn: true }),
};

/** In order. One that fails is reported, and stops no later one. */
export function deliver(pi, ctx, effects) {
  for (const effect of effects) {
    const name = effect.action ? `${effect.action.type} Action of ${effect.hookRef}` : `${effect.type} Effect`;
    const failed = (error) => tell(ctx, `hookit: the ${name} could not be delivered: ${error.message}`);
    try {
      EFFECTS[effect.type](effect, { pi, ctx, failed });
    } catch (error) {
      failed(error);
    }
  }
}
