// The scenario's name, whether it is saved, and undo. They stand at the top of every room.
import { html } from "../dom.js";
import { keyOf } from "../picture.js";
import { board } from "./server.js";
import { action } from "./widgets.js";

export class Saving {
  name = html("input", { id: "file", "aria-label": "File name", spellcheck: "false", required: "" });
  state = html("span", { id: "saved", class: "faint", role: "status" });
  /** @type {string | undefined} The scenario and the path that the field was filled from. */
  named;

  /** @param {import("./app.js").App} app */
  constructor(app) {
    const { desk } = app;
    this.desk = desk;
    this.undo = action("Undo", () => desk.step(-1), { title: "Ctrl+Z" });
    this.redo = action("Redo", () => desk.step(1), { title: "Ctrl+Y" });
    const fresh = action("New", () => app.open("untitled.scn", app.news.blank, null));
    /** @type {(event: Event) => void} */
    const submit = (event) => {
      event.preventDefault();
      this.save();
    };
    this.node = html(
      "form",
      { class: "saving", submit },
      this.state,
      this.name,
      html("button", { title: "Ctrl+S" }, "Save"),
      fresh,
      this.undo,
      this.redo,
    );
    desk.listeners.push(() => this.show());
    document.addEventListener("keydown", (event) => this.obey(event));
    this.show();
  }

  show() {
    const { drafts, at, paper, draft, isDirty } = this.desk;
    const named = `${draft.paper} ${paper.path}`;
    if (this.named !== named) [this.named, this.name.value] = [named, paper.path];
    const knobs = draft.knobs.length > 0 ? `, knobs turned: ${draft.knobs.length}` : "";
    const isWritten = draft.text === paper.text && paper.stamp;
    this.state.textContent = (isWritten ? "saved" : isDirty ? "not saved" : "") + knobs;
    // A button that is disabled would drop the focus.
    [this.undo.ariaDisabled, this.redo.ariaDisabled] = [String(at === 0), String(at === drafts.length - 1)];
    document.title = `${isDirty ? "• " : ""}${paper.path}: Brisance`;
  }

  async save() {
    const typed = this.name.value.trim();
    const advice = typed ? await this.desk.save(/\.scn$/i.test(typed) ? typed : `${typed}.scn`) : undefined;
    const message = "It is saved, but without a turned knob whose value stands in another file";
    board.post(
      this,
      (advice ?? []).map(([help, source], index) => ({
        place: this.desk.draft.knobs[index]?.[0],
        message,
        help,
        source,
      })),
    );
  }

  /** @param {KeyboardEvent} event */
  obey(event) {
    if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
    const key = keyOf(event);
    // A field for text has an undo of its own.
    const isTyping = event.target instanceof HTMLElement && event.target.matches("#file, [type=search]");
    if (key === "s") this.save();
    else if ((key === "z" || key === "y") && !isTyping) this.desk.step(key === "z" && !event.shiftKey ? -1 : 1);
    else return;
    event.preventDefault();
  }
}
