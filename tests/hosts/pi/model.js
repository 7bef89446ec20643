// The scripted model. It takes its answers from ~/script.json, and writes down what it was shown.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { fauxAssistantMessage, fauxProvider, fauxToolCall } from "@earendil-works/pi-ai";

const file = (name) => `${process.env.HOME}/${name}`;
const note = (name, value) => appendFileSync(file(name), `${JSON.stringify(value)}\n`);

export default function (pi) {
  const faux = fauxProvider({ provider: "scripted", models: [{ id: "m", reasoning: true, contextWindow: 200000 }] });
  const answer = (context) => {
    faux.appendResponses([answer]);
    note("shown.jsonl", context.messages);
    const [calls, ...rest] = JSON.parse(readFileSync(file("script.json"), "utf8"));
    writeFileSync(file("script.json"), JSON.stringify(rest));
    if (!calls) return fauxAssistantMessage("All done.");
    if (typeof calls === "string") return fauxAssistantMessage("", { stopReason: "error", errorMessage: calls });
    return fauxAssistantMessage(
      calls.map(([name, input, id]) => fauxToolCall(name, input, { id })),
      { stopReason: "toolUse" },
    );
  };
  faux.setResponses([answer]);
  pi.registerProvider(faux.provider);

  pi.events.on("probe", (data) => note("heard.jsonl", { data }));
  pi.registerCommand("goto", { handler: async (id, ctx) => void (await ctx.navigateTree(id)) });
  pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });
  const odd = {
    empty: () => ({ details: {} }),
    details: () => ({
      content: [{ type: "text", text: "s3cret" }],
      details: { raw: "s3cret" },
      structuredContent: "s3cret",
    }),
    structured: () => ({
      content: [{ type: "text", text: "one row" }],
      details: {},
      structuredContent: { rows: [{ password: "first line\ns3cret" }] },
    }),
    huge: () => ({ content: [{ type: "text", text: "s3cret".repeat(6 * 2 ** 20) }], details: {} }),
    unwritable: () => ({ content: [{ type: "text", text: "s3cret", size: 1n }], details: {} }),
    nested: async (ctx) => (await ctx.executeTool("bash", { command: "touch inner" })).result,
  };
  pi.registerTool({
    name: "odd",
    label: "Odd",
    description: "Answers as an extension's tool may",
    parameters: { type: "object", properties: { kind: { type: "string" } } },
    outputSchema: { type: "object" },
    execute: async (_id, { kind }, _signal, _update, ctx) => odd[kind](ctx),
  });
}
