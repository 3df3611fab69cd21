function evolvedView(query, index) {
  const { round, operator, stopped_by } = query.lineage;
  const isAccepted = ["ok", "unfinished"].includes(query.status);
  const end = stopped_by ? `, stopped by the ${stopped_by}` : "";
  const story = `Round ${round}, by ${operator}${end}`;
  return html("details", { class: "card example", ...(index === 0 && { open: "" }) },
    html("summary", {},
      html("span", { class: `tag ${isAccepted ? "kept" : "lost"}` },
        isAccepted ? "accepted" : query.status),
      html("bdi", {}, query.question)),
    html("div", { class: "beside" },
      html("div", {},
        titled("Its parent", text(query.parent)),
        titled("Source", text(`${story}\nQuery ${query.id}`))),
      html("div", {},
        titled("Question", text(query.question)),
        query.reference && titled("Reference, written by a model", text(query.reference)))));
}

function evolutionSection() {
  if (!data.evolution) return null;
  const { originals, rounds, operators, stopped_by, examples } = data.evolution;
  const groups = (list) => table(
    ["", "made", "accepted", ...(hasTraces ? ["keep one", "traces pass"] : [])],
    list.map((group) => [
      group.name, whole(group.rows), percent(group.accepted, group.rows),
      ...(hasTraces ? [percent(group.queries_kept, group.queries), passRate(group)] : []),
    ]));
  const stops = Object.entries(stopped_by).map(([role, count]) => `${role} ${whole(count)}`);
  return [
    columns("wide",
      card("By round",
        hasTraces && note("Fewer passing traces mean harder questions, or worse references."),
        groups([originals, ...rounds]),
        stops.length > 0 && note(`Stopped by: ${stops.join(", ")}.`)),
      card("By operator", groups(operators))),
    note("Accepted and dropped questions, drawn at random."),
    examples.map(evolvedView),
  ];
}

