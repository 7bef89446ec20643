// The `/hooks` command.
import { Controls } from "./controls.js";
import { showPanel } from "./panel/panel.js";
import { printable } from "./text.js";
import { tell } from "./ui.js";

const USAGE = "Usage: /hooks [list | on REF | off REF | defaults | reload | approve]";
const VERBS = ["list", "on", "off", "defaults", "reload", "approve"];

export function hooksCommand(pi, bridge) {
  return {
    description: "List, switch, approve, install and edit Hooks",
    getArgumentCompletions(typed) {
      const verb = /^(on|off) /.exec(typed)?.[1];
      const entries = bridge.state?.entries ?? [];
      const switchable = entries.filter(({ ref, place }) => place !== "managed" && printable(ref) === ref);
      const values = verb ? switchable.map(({ ref }) => `${verb} ${ref}`) : VERBS;
      const fitting = values.filter((value) => value.startsWith(typed) && value !== typed);
      return fitting.length ? fitting.map((value) => ({ value, label: value })) : null;
    },
    async handler(typed, ctx) {
      try {
        const report = await run(typed, ctx, bridge, new Controls(pi, bridge, ctx));
        if (report) tell(ctx, report, "info");
      } catch (error) {
        tell(ctx, `hookit: ${error.message}`);
      }
    },
  };
}

function run(typed, ctx, bridge, controls) {
  const [, verb, ref] = /^(\S*)\s*(.*)$/s.exec(typed.trim());
  if (verb === "") return ctx.mode === "tui" ? showPanel(ctx, bridge, controls) : controls.list();
  const takesRef = verb === "on" || verb === "off";
  if (!VERBS.includes(verb) || takesRef !== (ref !== "")) throw new Error(USAGE);
  return takesRef ? controls.switch(ref, verb === "on") : controls[verb]();
}
