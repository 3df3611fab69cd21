// Charts. A scale is {edges, discrete}: equal bins, each of which is one value if it is discrete.

const margin = { left: 46, right: 14, top: 8, bottom: 22 };

function roundStep(width) {
  const power = 10 ** Math.floor(Math.log10(width));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= width * 0.999);
}

// Maps the scale's values to positions between `from` and `to`, and picks some to label.
function axis({ edges, discrete }, from, to) {
  const [low, high] = [edges[0], edges.at(-1)];
  const place = (value) => from + ((value - low) / (high - low)) * (to - from);
  const centre = (value) => place(discrete ? value + (edges[1] - low) / 2 : value);
  const step = Math.max(roundStep((high - low) / 6), discrete ? edges[1] - low : 0);
  const last = discrete ? edges.at(-2) : high;
  const ticks = [];
  for (let n = Math.ceil(low / step - 1e-9); n <= last / step + 1e-9 && ticks.length < 9; ++n) {
    ticks.push(Number((n * step).toPrecision(12)));
  }
  return { place, centre, ticks, holds: (value) => value >= low && value <= last };
}

const tickLabel = (value) => (Math.abs(value) < 10000 ? String(value) : brief(value));

function chart(label, width, height, xScale, yScale, draw, room = 0) {
  const floor = height - margin.bottom - room;
  const x = axis(xScale, margin.left + room, width - margin.right);
  const y = axis(yScale, floor, margin.top);
  const [left, right] = [margin.left + room, width - margin.right];
  const yTicks = y.ticks.filter((tick) => !yScale.counts || Number.isInteger(tick));
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    yTicks.map((tick) => [
      svg("line", { x1: left, x2: right, y1: y.centre(tick), y2: y.centre(tick) }),
      svg("text", { x: left - 6, y: y.centre(tick) + 4, "text-anchor": "end" }, tickLabel(tick)),
    ]),
    x.ticks.map((tick) =>
      svg("text", { x: x.centre(tick), y: floor + 16, "text-anchor": "middle" }, tickLabel(tick)),
    ),
    draw(x, y),
  );
}

function box(x, y, [left, right], [bottom, top], attributes, tip) {
  const width = x.place(right) - x.place(left);
  const gap = Math.min(1, width / 8);
  const size = { width: width - gap, height: y.place(bottom) - y.place(top) };
  const corner = { x: x.place(left) + gap / 2, y: y.place(top) };
  return svg("rect", { ...corner, ...size, ...attributes }, svg("title", {}, tip));
}

const edgesOf = (scale, bin) => scale.edges.slice(bin, bin + 2);
const binName = (scale, bin) =>
  scale.discrete ? tickLabel(Number(scale.edges[bin].toFixed(2)))
    : edgesOf(scale, bin).join(" to ");

// `layers` are [tone, counts, noun], drawn back to front.
function histogram(label, scale, layers, limits = [], width = 340) {
  const top = Math.max(1, ...layers[0][1]) * 1.04;
  return chart(label, width, 170, scale, { edges: [0, top], counts: true }, (x, y) => [
    layers.map(([tone, counts, noun]) =>
      counts.map((count, bin) =>
        box(x, y, edgesOf(scale, bin), [0, count], { class: tone },
          `${binName(scale, bin)}: ${whole(count)} ${noun}`),
      ),
    ),
    limits.filter(x.holds).map((limit) => {
      const at = x.centre(limit);
      return svg("line", { class: "limit", x1: at, x2: at, y1: y.place(0), y2: y.place(top) });
    }),
  ]);
}

function heatMap(grid, scales) {
  const [across, up] = [scales[grid.x], scales[grid.y]];
  const [width, height] = [520, 360];
  const most = Math.max(...grid.cells);
  const cell = (x, y) => (count, index) => {
    const [column, row] = [index % across.all.length, Math.floor(index / across.all.length)];
    const opacity = 0.1 + 0.9 * Math.sqrt(count / most);
    const where = `${grid.x} ${binName(across, column)}, ${grid.y} ${binName(up, row)}`;
    return count > 0 && box(x, y, edgesOf(across, column), edgesOf(up, row),
      { class: "kept", opacity }, `${where}: ${whole(count)} traces`);
  };
  const middle = { "text-anchor": "middle" };
  return chart(`${grid.y} against ${grid.x}`, width, height, across, up, (x, y) => [
    grid.cells.map(cell(x, y)),
    svg("text", { ...middle, x: (width + margin.left) / 2, y: height - 3 }, grid.x),
    svg("text", { ...middle, transform: `translate(12 ${height / 2 - 16}) rotate(-90)` }, grid.y),
  ], 14);
}

