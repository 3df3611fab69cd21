function summary() {
  const { funnel } = data;
  return [
    funnel.simulated && warning("This run is simulated: no real model wrote or scored it."),
    !funnel.is_finished && warning("The run is unfinished. This covers what has ended."),
    data.effort === "needed" && warning("With effort: needed, mostly the promising traces were " +
      "scored, so the distributions below lean towards them."),
    hasTraces && card("", figures(
      figure("queries", whole(funnel.queries), "queries"),
      figure("traces", whole(funnel.traces), "traces"),
      figure("kept", whole(funnel.kept), "traces kept"),
      figure("queries-kept", whole(funnel.queries_kept),
        `queries with a kept trace, ${percent(funnel.queries_kept, funnel.queries)}`),
    )),
  ];
}

function funnelSection() {
  const { rows, set_aside, evolved, eliminated, idle, queries } = data.funnel;
  const { traces, dropped, kept } = data.funnel;
  const lines = [];
  let [total, left] = [rows + evolved, 0];
  const line = (name, shown, count, ...parts) =>
    lines.push([name, shown, percent(count, total), bar(total, ...parts)]);
  const strong = (words) => html("span", { class: "stage" }, words);
  const gain = (name, count, tone) => {
    line(strong(name), strong(whole(count)), count, ["gap", left], [tone, count]);
    left += count;
  };
  const level = (name, count, tone) => {
    left = 0;
    gain(name, count, tone);
  };
  const lose = (list) => {
    for (const { reason, count, meaning } of list.filter(({ count }) => count > 0)) {
      left -= count;
      line([html("code", { class: "loss" }, reason), html("span", { class: "note" }, meaning)],
        `−${whole(count)}`, count, ["gap", left], ["lost", count]);
    }
  };
  level("rows", rows, "all");
  lose(set_aside);
  if (evolved > 0) gain("questions evolved", evolved, "all");
  lose([...eliminated, ...idle]);
  level("queries", queries, "kept");
  if (traces === 0) return card("", table(["", "count", "share", ""], lines));
  total = traces;
  level("traces", traces, "all");
  lose(dropped);
  level("kept", kept, "kept");
  const unused = dropped.filter(({ count }) => count === 0).map(({ reason }) => reason);
  return card("",
    note("A trace counts under the first test that it fails.",
      unused.length > 0 && ` These dropped nothing: ${unused.join(", ")}.`),
    table(["", "count", "share", ""], lines));
}

function shares(title, counts, ...more) {
  const entries = Object.entries(counts);
  const total = sum(Object.values(counts));
  return total > 0 && card(title, more, bar(total, ...entries),
    legend(...entries.map(([name, count]) => [name, `${name} ${percent(count, total)}`])));
}

function scoresSection() {
  const { scores, grids } = data.distributions;
  const { verdicts, answers, unsafe } = data.statuses;
  const order = ["f1", "precision", "recall", "reward", "quorum_mean", "wrong_steps", "steps"];
  const names = new Set([...order.filter((name) => name in scores), ...Object.keys(scores)]);
  const histograms = [...names].map((name) => {
    const score = scores[name];
    const [all, kept] = [sum(score.all), sum(score.kept)];
    return all > 0 && card(name,
      note(`${whole(all)} traces, mean ${fixed(score.sum / all)}; `,
        `kept ${fixed(score.kept_sum / kept)}`),
      histogram(name, score, [["all", score.all, "traces"], ["kept", score.kept, "kept"]],
        score.limits));
  });
  const maps = grids.map((grid) => card(`${grid.y} against ${grid.x}`,
    note("A stronger colour is more traces.",
      grid.correlation !== null && ` Pearson's r is ${fixed(grid.correlation)}.`),
    heatMap(grid, scores)));
  return [
    legend(["all", "scored traces"], ["kept", "kept traces"], ["wrong", "threshold (dashed)"],
      ["gap", "The outer bins also hold what lies beyond them."]),
    columns("", histograms),
    columns("wide", maps,
      shares("Steps by verdict", verdicts, note(`${whole(sum(Object.values(verdicts)))} steps.`)),
      shares("Answers against the reference", answers,
        note(`${percent(unsafe, sum(Object.values(answers)))} are judged unsafe to act on.`))),
  ];
}

function passRatesSection() {
  const { queries, fields } = data.pass_rates;
  const step = 100 / (queries.length - 1);
  const scale = { edges: [...queries, 0].map((_, bin) => bin * step), discrete: true };
  const row = (label, group) => [
    label, whole(group.queries), percent(group.queries_kept, group.queries),
    passRate(group),
    data.effort === "full" && bar(1, ["kept", group.pass_rate ?? 0]),
  ];
  const byField = fields.map(({ name, values, rest }) => card(`By ${name}`,
    table(["", "queries", "keep one", "traces pass", ""], [
      ...values.map((group) => row(html("bdi", {}, group.name || "(empty)"), group)),
      ...(rest.queries > 0 ? [row("(all others)", rest)] : []),
    ])));
  const byQuery = data.effort === "full" && card("By query",
    note("Queries by the percentage of their traces that pass. Those on the left are hard, or " +
      "have a poor reference."),
    histogram("pass rate", scale, [["kept", queries, "queries"]], [], 520));
  const hint = card("By a field of the corpus",
    note("Name fields in corpus.carry and run again, which costs no model call."));
  return columns("wide", byQuery, byField.length > 0 ? byField : hint);
}

function expertsSection() {
  const { experts, alpha } = data.panel;
  if (experts.length === 0) return null;
  const order = [1, 2, 3, 4, 5, 0];
  const rows = experts.map(({ name, ratings, leniency }) => {
    const asked = sum(ratings);
    const mean = sum(ratings.map((count, rating) => count * rating)) / (asked - ratings[0]);
    return [name, fixed(mean), (leniency > 0 ? "+" : "") + fixed(leniency),
      percent(ratings[0], asked),
      bar(asked, ...order.map((rating) => [`rating${rating}`, ratings[rating]]))];
  });
  const compared = experts.slice(0, experts[0].alphas.length);
  return columns("wide",
    card("Ratings",
      note("Leniency is how far an expert rates above the others' mean on the same trace."),
      table(["", "mean", "leniency", "abstains", ""], rows),
      legend(...order.map((rating) => [`rating${rating}`, rating || "abstains"]))),
    experts.length > 1 && card("Agreement",
      figures(figure("alpha", fixed(alpha, 3),
        "Krippendorff's alpha (ordinal): 1 is full agreement, 0 is chance. By pairs:")),
      table(["", ...compared.map(({ name }) => name)],
        experts.map(({ name, alphas }) => [name, ...alphas.map((value) => fixed(value))]))));
}

function attemptCard({ seconds, models, bottleneck }) {
  const time =
    seconds < 5400 ? `${fixed(seconds, 0)} seconds` : `${fixed(seconds / 3600, 1)} hours`;
  const verdict = bottleneck
    ? ["The bottleneck was ", html("b", { id: "bottleneck" }, bottleneck),
      ": requests waited longest for it."]
    : "No model was a bottleneck: each had a free seat for most of that time.";
  const faults = models.filter((m) => m.last_fault).map((m) => `${m.name}: ${m.last_fault}`);
  return card(`The last attempt, ${time}`, note(verdict),
    table(["", "replicas", "new replies", "reused", "faults", "time full", ""],
      models.map((model) => [
      model.name, model.replicas, whole(model.answered), whole(model.reused), whole(model.faults),
      percent(model.busy_seconds, seconds),
      bar(seconds, [model.name === bottleneck ? "lost" : "all",
        Math.min(model.busy_seconds, seconds)]),
    ])),
    faults.length > 0 && html("details", {}, html("summary", { class: "note" }, "The last faults"),
      html("pre", {}, faults.join("\n"))));
}

function modelsSection() {
  const { models, sampled, queries } = data.spending;
  const isExact = sampled === queries;
  const amount = isExact ? whole : brief;
  const stages = Object.entries(data.statuses.stages);
  const statuses = [...new Set(stages.flatMap(([, counts]) => Object.keys(counts)))]
    .filter((status) => status !== "none" && stages.some(([, counts]) => counts[status] > 0));
  return [
    card("Tokens",
      note("The replies behind this report, whichever attempt bought them.",
        !isExact && ` Estimated from ${whole(sampled)} queries drawn at random.`),
      table(["", "calls", "prompt tokens", "from the server's cache", "output tokens"],
        models.map((model) => [
        [model.name, html("span", { class: "note" }, model.model)], amount(model.calls),
        amount(model.prompt_tokens), percent(model.cached_tokens, model.prompt_tokens),
        amount(model.output_tokens),
      ]))),
    data.attempt && attemptCard(data.attempt),
    hasTraces && card("How each stage ended",
      note("In traces. A call that fails or cannot be read gives no score."),
      table(["", ...statuses], stages.map(([stage, counts]) =>
        [stage, ...statuses.map((status) => (counts[status] ? whole(counts[status]) : "–"))]))),
  ];
}

const recipeSection = () =>
  html("details", { class: "card" }, html("summary", {}, "As resolved"),
    html("pre", {}, data.recipe));

const sections = Object.entries({
  Funnel: funnelSection(),
  Evolution: evolutionSection(),
  Thresholds: hasTraces && slidersSection(),
  Scores: hasTraces && scoresSection(),
  "Pass rates": hasTraces && passRatesSection(),
  Experts: hasTraces && expertsSection(),
  Models: modelsSection(),
  Examples: hasTraces && examplesSection(),
  Recipe: recipeSection(),
}).filter(([, content]) => content);

const anchor = (title) => title.toLowerCase().replace(" ", "-");
document.title = `${data.name}: tracemill report`;
document.getElementById("name").textContent = data.name;
fill(document.getElementById("contents"), {},
  sections.map(([title]) => html("a", { href: `#${anchor(title)}` }, title)));
fill(document.getElementById("sections"), {}, [
  summary(),
  sections.map(([title, content]) =>
    html("section", { id: anchor(title) }, html("h2", {}, title), content)),
]);
