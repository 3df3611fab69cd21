const text = (content) => html("div", { class: "text" }, content);
const titled = (title, ...children) => [html("h3", {}, title), children];

function stepView(step, index) {
  const key = step.key ? `, key, ${step.in_reference ? "in" : "not in"} the reference` : "";
  return html("div", { class: `step ${step.verdict}` },
    note(`${index + 1}: ${step.verdict}${key}`), text(step.text));
}

function exampleView({ query, trace }, index) {
  const scores = Object.entries(trace.scores).map(([name, value]) =>
    `${name} ${Number(fixed(value))}`);
  const ratings = (trace.ratings ?? []).map(({ expert, rating }) =>
    `${expert} ${rating || "abstains"}`);
  const carried = Object.entries(query.carried).map(([field, value]) => `${field}: ${value}`);
  const place = `Query ${query.id}, row ${query.source_row}, trace ${trace.sample}`;
  const { lineage } = query;
  const origin = lineage ? [`Evolved by ${lineage.operator}, so a model wrote the reference`] : [];
  const judged = trace.steps ? `: ${trace.agreement}, ${trace.safe ? "safe" : "unsafe"}` : "";
  return html("details", { class: "card example", ...(index === 0 && { open: "" }) },
    html("summary", {},
      html("span", { class: `tag ${trace.kept ? "kept" : "lost"}` }, trace.dropped_by ?? "kept"),
      html("bdi", {}, query.question)),
    html("div", { class: "beside" },
      html("div", {},
        titled("Question", text(query.question)),
        titled("Reference", text(query.reference)),
        trace.why && titled("Why it is dropped", text(trace.why)),
        titled("Scores", text(scores.join(", "))),
        ratings.length > 0 && titled("Ratings", text(ratings.join(", "))),
        titled("Source", text([place, ...origin, ...carried].join("\n")))),
      html("div", {},
        titled("Reasoning", trace.steps?.map(stepView) ?? text(trace.reasoning)),
        titled(`Answer${judged}`, text(trace.answer)))));
}

function examplesSection() {
  const kinds = {
    kept: "Drawn at random from the dataset.",
    borderline: "Dropped, but they would pass if each threshold were a little looser.",
    dropped: "Drawn at random for each reason in turn, so rare reasons are overrepresented.",
  };
  const whenCut = "Long texts are cut at […]; tracemill show prints them whole.";
  const shown = html("div", { id: "shown" });
  const buttons = Object.entries(kinds).map(([kind, meaning]) => {
    const examples = data.examples[kind];
    const button = html("button", { id: `show-${kind}` }, `${kind} (${examples.length})`);
    button.onclick = () => {
      for (const other of buttons) other.setAttribute("aria-pressed", other === button);
      shown.replaceChildren(
        note(examples.length > 0 ? `${meaning} ${whenCut}` : "There are none."),
        ...examples.map(exampleView));
    };
    return button;
  });
  const first = Object.keys(kinds).findIndex((kind) => data.examples[kind].length > 0);
  buttons[Math.max(first, 0)].click();
  return [html("p", {}, buttons), shown];
}

