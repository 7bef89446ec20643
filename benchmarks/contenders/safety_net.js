// cc-safety-net's own analysis, through its library API. The argument is the package's folder.
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { serve } = require("./process.js");

serve(async () => {
  const { checkCommand } = await import(pathToFileURL(join(process.argv[2], "dist", "api.js")));
  const cwd = process.cwd();
  return ({ command }) => checkCommand({ command, cwd }).kind === "allow";
});
