// A count is the sum of the table's cells at or beyond the chosen stop of every slider.
function countsAt({ sliders, cells }, chosen) {
  const totals = [0, 0, 0];
  const visit = (depth, index) => {
    if (depth === sliders.length) {
      totals.forEach((_, k) => (totals[k] += cells[3 * index + k]));
      return;
    }
    const stops = sliders[depth].stops.length;
    for (let stop = chosen[depth]; stop < stops; ++stop) visit(depth + 1, index * stops + stop);
  };
  visit(0, 0);
  return totals;
}

function slidersSection() {
  if (!data.sliders) {
    return warning("This run used effort: needed, which skips the scores that other thresholds " +
      "would need. Running it again with --set effort=full pays only for the missing calls.");
  }
  const { sliders, keep, uncounted, command } = data.sliders;
  const inputs = sliders.map(({ key, stops, start }) =>
    html("input", { type: "range", id: key, min: 0, max: stops.length - 1, value: start }));
  const outputs = sliders.map(() => html("output", {}));
  const [counts, line] = [html("div", {}), html("pre", { id: "command" })];
  const update = () => {
    const chosen = inputs.map((input) => input.valueAsNumber);
    const stops = sliders.map((slider, i) => slider.stops[chosen[i]]);
    stops.forEach(({ limit }, i) => {
      outputs[i].textContent = limit ?? "off";
      inputs[i].setAttribute("aria-valuetext", limit ?? "off");
    });
    const [passing, kept, queries] = countsAt(data.sliders, chosen);
    counts.replaceChildren(figures(
      figure("would-pass", whole(passing), `traces pass, ${percent(passing, data.funnel.traces)}`),
      figure("would-keep", whole(kept), `kept, ${keep} a query`),
      figure("would-cover", whole(queries), `queries, ${percent(queries, data.funnel.queries)}`),
    ));
    line.textContent = command + stops.map((stop) => stop.options).join("");
  };
  const reset = html("button", { id: "reset" }, "Back to this report's filter");
  reset.onclick = () => {
    inputs.forEach((input, i) => (input.value = sliders[i].start));
    update();
  };
  for (const input of inputs) input.oninput = update;
  update();
  return [
    uncounted.length > 0 && warning(`These counts leave out ${uncounted.join(", ")}, which the ` +
      "sliders cannot follow. The command still applies them, so it keeps at most this many."),
    columns("wide",
      card("", note("Stricter to the right. The filter's other tests stay as they are."),
        sliders.map(({ key }, i) =>
          html("label", { class: "slider" }, html("code", {}, key), inputs[i], outputs[i]))),
      card("", counts,
        note("Counted over every trace. This command applies them, with no model call:"),
        line, reset)),
  ];
}

