// Written by `hookit pi`. It tells Pi where hookit-actors is; `hookit pi uninstall` takes it out of Pi.
import { existsSync, readdirSync } from "node:fs";

const { python, extension } = __PLACES__;

// `python3.*` stands for whichever Python the virtual environment has by now.
function locate(path) {
  const [lib, rest] = path.split("/python3.*/");
  if (rest === undefined) return path;
  const candidates = readdirSync(lib).map((version) => `${lib}/${version}/${rest}`);
  return candidates.find(existsSync) ?? path;
}

export default async function (pi) {
  try {
    (await import(locate(extension))).guard(pi, python);
  } catch (error) {
    // Pi would go on unguarded if an extension failed to load in the middle of a session.
    const reason =
      `hookit-actors cannot be loaded from ${extension}, so prompts are refused and tool calls blocked: ` +
      `${error.message.split("\n")[0]}\n` +
      "If it has moved, run `hookit pi install` again. If it is gone for good, delete hookit-actors.js from " +
      "the extensions folder in Pi's agent directory.";
    const tell = (_event, ctx) => (ctx.hasUI ? ctx.ui.notify(reason, "error") : console.error(reason));
    pi.on("session_start", tell);
    pi.on("tool_call", () => ({ block: true, reason }));
    const refuse = (answer) => (event, ctx) => {
      tell(event, ctx);
      return answer;
    };
    pi.on("input", refuse({ action: "handled" }));
    for (const change of ["switch", "fork", "compact"]) pi.on(`session_before_${change}`, refuse({ cancel: true }));
  }
}
