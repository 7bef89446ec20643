// What the engine has said in its screenings, kept so that it is not asked what it has already answered.

const kindOf = ({ type, toolName }) => `${type} ${toolName ?? ""}`;
const callOf = ({ toolName, input }) => JSON.stringify([toolName, input]);

export class Screenings {
  /** By an event's name and tool: "nothing", "screening" or "evaluation". */
  #needs = new Map();
  /** The calls whose result passes, by their input object. Each is kept as text: an extension can change the object. */
  #passingCalls = new WeakMap();

  /** Whether the engine has said that no Hook can apply to this event. */
  passes(event) {
    if (this.#needs.get(kindOf(event)) === "nothing") return true;
    const screened = event.type === "tool_result" && this.#passingCalls.get(event.input);
    return Boolean(screened) && screened === callOf(event);
  }

  needsEvaluation(event) {
    return this.#needs.get(kindOf(event)) === "evaluation";
  }

  /** Call this as the event is sent, and what it returns with the answer. */
  begin(event) {
    const call = event.type === "tool_call" ? callOf(event) : undefined;
    return ({ need, resultPasses }) => {
      this.#needs.set(kindOf(event), need);
      if (resultPasses) this.#passingCalls.set(event.input, call);
    };
  }
}
