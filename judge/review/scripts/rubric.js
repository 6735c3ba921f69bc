// The Rubric view. A draft is {rubric} in the form, or {text} in YAML. Fields that the form lacks are kept as they are.
if ($("#form")) {
  const editor = $(".editor");
  const [DRAFT, ASIDE] = [`draft ${editor.dataset.draft}`, `aside ${editor.dataset.draft}`];
  const current = () => ({ rubric: JSON.parse($("#current").dataset.rubric) });
  const field = (name, box) => $(`[name=${name}]`, box);
  const criteria = new WeakMap();
  let loaded;

  const addCriterion = (it) => {
    const box = $("#criterion").content.firstElementChild.cloneNode(true);
    criteria.set(box, it);
    field("name", box).value = it.name;
    field("question", box).value = it.question;
    field("yes", box).value = it.weight < 0 ? "bad" : "good";
    field("weight", box).value = Math.abs(it.weight);
    field("required", box).checked = it.required;
    field("levels", box).value = it.levels?.join("\n") ?? "";
    $("details", box).open = Boolean(it.levels);
    $(".unread", box).hidden = !(editor.dataset.embedded && (it.local_prompt || it.local_check));
    $("#criteria").append(box);
    return box;
  };

  const readCriterion = (box) => {
    const levels = field("levels", box).value.split("\n").filter((line) => line.trim());
    const bad = field("yes", box).value === "bad";
    const weight = Math.abs(Number(field("weight", box).value));
    return {
      ...criteria.get(box),
      name: field("name", box).value,
      question: field("question", box).value,
      // At a weight of 0 a fault would turn into a merit.
      weight: bad ? -(weight || 0.001) : weight,
      required: field("required", box).checked,
      levels: levels.length ? levels : null,
    };
  };

  const read = () => {
    if (!loaded.rubric) return { text: $("#yaml").value };
    const kept = loaded.rubric.needs;
    const ticked = $$("[name=needs]:checked").map((it) => it.value);
    const needs = [...new Set([...kept.filter((it) => ticked.includes(it)), ...ticked])];
    return { rubric: { ...loaded.rubric, text: $("#text").value || null, needs, criteria: $$(".criterion").map(readCriterion) } };
  };

  const load = (draft) => {
    loaded = draft;
    $("#form").hidden = !draft.rubric;
    $("#yaml").hidden = Boolean(draft.rubric);
    $("[data-act=convert]").textContent = draft.rubric ? "Edit as YAML" : "Edit in the form";
    if (!draft.rubric) return void ($("#yaml").value = draft.text);
    $("#text").value = draft.rubric.text ?? "";
    for (const box of $$("[name=needs]")) box.checked = draft.rubric.needs.includes(box.value);
    $("#criteria").replaceChildren();
    draft.rubric.criteria.forEach(addCriterion);
  };

  const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
  const keep = () => {
    const edited = !same(read(), current());
    unsaved.set(DRAFT, edited ? read() : null);
    $("#untried").hidden = !edited;
  };

  const listAside = () => {
    const drafts = unsaved.get(ASIDE) ?? [];
    $("#aside").hidden = !drafts.length;
    $("#aside ul").replaceChildren(
      ...drafts.map(({ time, draft }, at) => {
        const line = $("#set-aside").content.firstElementChild.cloneNode(true);
        const words = draft.text ?? [draft.rubric.text, ...draft.rubric.criteria.map((it) => it.question)].join(" ");
        $("span", line).textContent = `${time}: ${words.trim().slice(0, 80)}`;
        $("button", line).dataset.value = at;
        return line;
      }),
    );
  };

  // Whatever takes the form's place, edits that were never tried are set aside and can be brought back.
  const replace = (draft) => {
    const others = (unsaved.get(ASIDE) ?? []).filter((it) => !same(it.draft, draft) && !same(it.draft, read()));
    const time = new Date().toLocaleTimeString([], { timeStyle: "short" });
    const edited = !$("#untried").hidden && !same(read(), draft);
    unsaved.set(ASIDE, edited ? [{ time, draft: read() }, ...others] : others);
    load(draft);
    keep();
    listAside();
  };

  const refresh = async () => {
    $("#status").innerHTML = await ask("standing");
  };
  const showCurrent = async () => {
    await refresh();
    replace(current());
    $("#status").focus({ preventScroll: matchMedia("(min-width: 901px)").matches });
  };
  const useDraft = async () => replace({ rubric: JSON.parse(await ask("drafted")) });

  Object.assign(actions, {
    add: () => field("question", addCriterion({ name: "", question: "", weight: 1, required: false })).focus(),
    remove(_, button) {
      const { rubric } = read();
      const at = $$(".criterion").indexOf(button.closest(".criterion"));
      replace({ rubric: { ...rubric, criteria: rubric.criteria.filter((_, other) => other !== at) } });
      $("[data-act=add]").focus();
    },
    async convert() {
      const { rubric, text } = JSON.parse(await ask("convert", read()));
      const edited = !same({ rubric }, current());
      load(loaded.rubric ? { text } : { rubric });
      if (edited || loaded.rubric) keep();
    },
    async run() {
      const sent = read();
      follow(await ask("run", { ...sent, note: $("#change").value }), async (well) => {
        await refresh();
        if (!well) return;
        $("#change").value = "";
        if (!same(read(), sent)) return;
        unsaved.set(DRAFT, null);
        $("#untried").hidden = true;
        if (sent.rubric) load(current());
        $("#status").focus({ preventScroll: matchMedia("(min-width: 901px)").matches });
      });
    },
    async restore(number) {
      await ask("restore", { number });
      await showCurrent();
    },
    async draft() {
      follow(await ask("draft", { all_notes: $("#all-notes").checked }), async (well) => {
        await refresh();
        if (well) await useDraft();
      });
    },
    search: async () => void follow(await ask("search", {}), (well) => (well ? showCurrent() : refresh())),
    useDraft,
    bringBack: (at) => replace(unsaved.get(ASIDE)[at].draft),
    async relabel(label, button) {
      const { row: key, seen, kept: note } = button.dataset;
      try {
        await ask("label", { key, seen, label, note, queue: "disagreements" });
      } finally {
        await refresh();
        $("#status").focus({ preventScroll: true });
      }
    },
  });

  editor.addEventListener("input", ({ target }) => target.closest("#form, #yaml") && keep());
  editor.addEventListener("keydown", (event) => {
    const command = event.ctrlKey || event.metaKey;
    if (event.key === "Enter" && !event.isComposing && !event.repeat && (command || event.target.id === "change")) {
      $("[data-act=run]").click();
    }
  });
  load(unsaved.get(DRAFT) ?? current());
  keep();
  listAside();
  if ($("#job").dataset.running === "true") follow('{"running": true}', refresh);
}
