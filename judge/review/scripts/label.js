// The Label view. A row takes a label only once it has been on screen, and not from a key pressed while typing.
if ($("#labelling")) {
  const SEEN_AFTER = 350; // milliseconds that a new row is up before it takes a label
  const ALONE_FOR = 300; // milliseconds with no other key, or else the rater is typing
  const wide = matchMedia("(min-width: 901px)");
  let waiting = null;

  const reveal = async () => {
    const box = $("#verdict");
    try {
      if (box) box.innerHTML = await ask("verdict", { number: box.dataset.number });
    } catch (error) {
      box.textContent = error.message;
    }
  };

  const arrive = () => {
    restoreNotes();
    $("#guide").open = unsaved.get("rubric-open") ?? wide.matches;
    $("#guide summary").addEventListener("click", () => unsaved.set("rubric-open", !$("#guide").open));
    reveal();
  };

  const showTurn = (html) => {
    const queue = document.activeElement.closest(".queues") && document.activeElement.dataset.key;
    clearTimeout(waiting?.timer);
    waiting = null;
    $("#labelling").innerHTML = html;
    history.replaceState(null, "", `/?${new URLSearchParams({ view: $(".queues").dataset.view, token })}`);
    // Focus never stays on a button that labels, where Space or Enter would press it for the next row.
    (queue ? $(`[data-key="${queue}"]`) : $("#labelling")).focus({ preventScroll: true });
    scrollTo(0, 0);
    const buttons = $$("[data-act=label], [data-act=undo]");
    for (const button of buttons) button.ariaDisabled = "true";
    setTimeout(() => buttons.forEach((button) => (button.ariaDisabled = null)), SEEN_AFTER);
    arrive();
  };

  const view = () => $(".queues").dataset.view;
  const orShowAgain = (query) => async (error) => {
    if (error.stale) showTurn(await ask("turn", null, { view: view(), ...query }));
    throw error;
  };

  Object.assign(actions, {
    view: async (view) => showTurn(await ask("turn", null, { view })),
    async label(label) {
      const { row: key, queue, seen } = $("#row").dataset;
      const field = $("#note");
      const note = field.value;
      const html = await ask("label", { key, queue, seen, label, note, view: view() }).catch(orShowAgain({ key, queue }));
      if (field.value === note) unsaved.set(field.dataset.note, null);
      showTurn(html);
    },
    async undo(number) {
      showTurn(await ask("undo", { number }).catch(orShowAgain({})));
      // The store no longer has this note.
      if ($("#note").value) unsaved.set($("#note").dataset.note, $("#note").value);
    },
  });

  const type = (text) => {
    const field = $("#note");
    if (!field) return;
    field.focus();
    field.value += field.value && !field.value.endsWith(" ") ? ` ${text}` : text;
    field.setSelectionRange(field.value.length, field.value.length);
    keepNote(field);
  };

  const press = (control, key) => {
    const early = busy || control.ariaDisabled === "true";
    const timer = setTimeout(() => {
      waiting = null;
      if (early) show($("#problem"), "That key came before the row could be read, so it did nothing.");
      else control.click();
    }, ALONE_FOR);
    waiting = { key, timer };
  };

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches("input, textarea")) {
      if (target.id === "note" && ["Enter", "Escape"].includes(key)) $("#labelling").focus({ preventScroll: true });
      return;
    }
    if (key.length !== 1 || (key === " " && !waiting)) return;
    event.preventDefault();
    if (event.repeat || key === waiting?.key) return;
    const control = $(`[data-key="${CSS.escape(key.toLowerCase())}"]`);
    if (waiting) {
      clearTimeout(waiting.timer);
      type(waiting.key + key);
      waiting = null;
    } else if (control?.matches("input")) control.focus();
    else if (control) press(control, key);
    else type(key);
  });

  arrive();
}
