// The panel's edits to Catalog files, step by step. The editing process does the work; see `_edits.py`.
import { printable } from "../text.js";
import { showPager } from "./pager.js";
import { pickEntries } from "./picker.js";
import { showWhile } from "./screen.js";

const UNCHANGED = "Nothing has changed.";
const OTHER_REPOSITORY = "Another repository";
const SCOPES = { project: "This project", global: "All projects" };

/** The user has left a step with Escape, or said no. */
class Cancelled extends Error {}

/** Each public method resolves to a text for the user. */
export class Edits {
  #ctx;
  #bridge;
  #controls;
  #editor;

  constructor(ctx, bridge, controls) {
    this.#ctx = ctx;
    this.#bridge = bridge;
    this.#controls = controls;
  }

  install() {
    return this.#editing(async () => {
      const files = await this.#files();
      const file = await this.#chooseFile("Install for", files);
      const remote = await this.#chooseRemote([file, ...files.map((each) => each.file)]);
      const offer = await this.#request(`Fetching ${remote.source}…`, "browse", { file, ...remote });
      this.#markVanished(offer.entries, offer.vanished);
      const picking = pickEntries(this.#ctx.ui, {
        title: `${remote.source}, from ${offer.remote}`,
        verb: "review and install",
        entries: offer.entries,
        remark: ({ installed }) => ({ color: "success", text: installed ? "installed" : "" }),
        warnings: offer.problems,
        orSelected: true,
      });
      const refs = given(await picking);
      const proposal = await this.#request("Gathering the entries…", "propose_install", { refs });
      return this.#carryOut(proposal, { verb: "install", done: "Installed" });
    });
  }

  /** Without an entry, all that came from repositories. */
  update(entry = undefined) {
    return this.#editing(async () => {
      const entries = entry ? [entry] : this.#ownEntries().filter(({ fromRepository }) => fromRepository);
      if (entries.length === 0) return "No entry comes from a repository.";
      const files = [...new Set(entries.map(({ file }) => file))];
      const proposal = await this.#request("Fetching updates…", "propose_update", { files, ref: entry?.ref });
      this.#markVanished(entries, proposal.vanished);
      return this.#carryOut(proposal, { verb: "update", done: "Updated" });
    });
  }

  remove({ ref, file }) {
    return this.#editing(async () => {
      const proposal = await this.#request("Reading the file…", "propose_removal", { file, ref });
      const title = `Remove ${printable(ref)}?`;
      const isAgreed = proposal.question
        ? await this.#review(title, proposal, "remove")
        : await this.#ctx.ui.confirm(title, `It is deleted from ${printable(file)}.`);
      if (!isAgreed) throw new Cancelled();
      return this.#write("apply", {}, `Removed ${ref}`);
    });
  }

  switchDefault(entry) {
    const { ref, file } = entry;
    const on = !entry.default;
    const where = entry.place === "global" ? "all projects" : "this project";
    return this.#editing(() => {
      return this.#write("set_default", { file, ref, on }, `${ref} is ${on ? "on" : "off"} by default in ${where}`);
    });
  }

  makePreset() {
    return this.#editing(async () => {
      const file = await this.#chooseFile("Make a Preset for", await this.#files());
      const name = given(await this.#ctx.ui.input("The Preset's name")).trim();
      if (!name) throw new Cancelled();
      if (name.includes("/")) throw new Error("A name cannot hold a slash.");
      const ref = `local/${name}`;
      if (this.#bridge.state?.entries.some((entry) => entry.ref === ref)) throw new Error(`${ref} exists already.`);
      return this.#savePreset({ ref, file, description: "", members: [], missing: [] }, true);
    });
  }

  editPreset(entry) {
    return this.#editing(() => this.#savePreset(entry, false));
  }

  async #savePreset({ ref, file, description, members, missing }, isNew) {
    const hooks = this.#ownEntries().filter(({ kind }) => kind !== "preset");
    const others = members.filter((member) => !hooks.some((hook) => hook.ref === member));
    const placeholders = others.map((member) => ({ ref: member, kind: "", description: "", command: "", fields: {} }));
    const picking = pickEntries(this.#ctx.ui, {
      title: `The Hooks of ${ref}`,
      verb: "go on",
      entries: [...hooks, ...placeholders],
      remark: (entry) =>
        missing.includes(entry.ref)
          ? { color: "warning", text: "missing" }
          : { color: "muted", text: entry.place ?? "" },
      picked: members,
    });
    const picked = given(await picking);
    const keep = description ? ` Leave it empty to keep: ${printable(description)}` : "";
    const typed = given(await this.#ctx.ui.input(`What is ${printable(ref)} for?${keep}`)).trim();
    const preset = { file, ref, description: typed || description, members: picked, is_new: isNew };
    return this.#write("save_preset", preset, `Saved ${ref}`);
  }

  async #editing(steps) {
    try {
      return await this.#bridge.withEditor(this.#ctx, (editor) => {
        this.#editor = editor;
        return steps();
      });
    } catch (error) {
      if (error instanceof Cancelled) return UNCHANGED;
      throw error;
    }
  }

  /** A request that writes nothing, so the user may stop waiting for it. */
  async #request(text, method, body) {
    return given(await showWhile(this.#ctx.ui, text, this.#editor.request(method, body)));
  }

  async #write(method, body, done) {
    const writing = this.#editor.request(method, body);
    await showWhile(this.#ctx.ui, "Saving…", writing); // It cannot be taken back, so it is waited for anyway.
    const notices = await writing;
    const report = await this.#controls.reload(done);
    // A notice that the session shows too says that this file is not the approved one.
    const standing = this.#bridge.state.notices;
    const awaitsApproval = notices.some((notice) => standing.includes(notice));
    if (awaitsApproval) return `${done}, but that is not in force until you approve the file with ctrl+a.`;
    return [report, ...notices].join("\n");
  }

  #files() {
    return this.#request("Reading the files…", "files", { cwd: this.#ctx.cwd, trusted: this.#ctx.isProjectTrusted() });
  }

  #ownEntries() {
    return (this.#bridge.state?.entries ?? []).filter(({ place }) => place !== "managed");
  }

  async #chooseFile(title, files) {
    const labels = files.map(({ place, file }) => `${SCOPES[place]}: ${printable(file)}`);
    const chosen = given(await this.#ctx.ui.select(title, labels));
    return files[labels.indexOf(chosen)].file;
  }

  async #chooseRemote(files) {
    const { ui } = this.#ctx;
    const remotes = await this.#request("Reading the files…", "sources", { files });
    const labels = remotes.map(({ source, url }) => printable(url ? `${source}, from ${url}` : source));
    const chosen = given(await ui.select("Install from", [...labels, OTHER_REPOSITORY]));
    if (chosen !== OTHER_REPOSITORY) return remotes[labels.indexOf(chosen)];
    const source = given(await ui.input("The repository, as OWNER/REPO")).trim();
    const url = given(await ui.input("Its git URL or path. Leave it empty for GitHub")).trim();
    const ref = given(await ui.input("A branch, tag or commit. Leave it empty for the default branch")).trim();
    return { source, url: url || undefined, ref: ref || undefined };
  }

  #markVanished(lookedUp, vanished) {
    for (const { ref } of lookedUp) this.#bridge.vanished.delete(ref);
    for (const ref of vanished) this.#bridge.vanished.add(ref);
  }

  async #carryOut(proposal, { verb, done }) {
    if (!proposal.question) {
      const report = await this.#write("apply", {}, "Already up to date");
      return [report, ...proposal.notices].join("\n");
    }
    if (!(await this.#review(`Review, then ${verb}`, proposal, verb))) throw new Cancelled();
    const report = await this.#write("apply", {}, done);
    const { notEnabled } = proposal;
    return notEnabled.length ? `${report}\nNot enabled yet: ${notEnabled.join(", ")}` : report;
  }

  #review(title, { review, notices, question }, verb) {
    const { ui } = this.#ctx;
    const colors = { "+": "success", "-": "error" };
    const lines = [
      ...review.map((line) => (line[0] in colors ? ui.theme.fg(colors[line[0]], line) : line)),
      ...notices.map((notice) => ui.theme.fg("warning", printable(notice))),
      question,
    ];
    return showPager(ui, { title, body: lines.join("\n"), verb });
  }
}

/** A dialog's answer. Without one, the edit ends. */
function given(answer) {
  if (answer === undefined) throw new Cancelled();
  return answer;
}
