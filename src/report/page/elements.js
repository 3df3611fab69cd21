// The page's scripts are joined into one module. All text goes in as text nodes, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);
const hasTraces = data.funnel.traces > 0;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const whole = (number) => Math.round(number).toLocaleString("en");
const brief = (number) =>
  number.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
const fixed = (number, digits = 2) => (Number.isFinite(number) ? number.toFixed(digits) : "–");
const percent = (part, total) => (total > 0 ? `${fixed((100 * part) / total, 1)}%` : "–");

// Under `effort: needed`, only the queries that fail throughout have a known pass rate.
const passRate = ({ pass_rate }) =>
  pass_rate === null || data.effort === "needed" ? "–" : percent(pass_rate, 1);

const note = (...text) => html("p", { class: "note" }, text);
const warning = (text) => html("p", { class: "warning" }, text);
const card = (title, ...children) =>
  html("div", { class: "card" }, title && html("h3", {}, title), children);
const columns = (kind, ...cards) => html("div", { class: `columns ${kind}` }, cards);
const figure = (id, value, label) =>
  html("div", {}, html("b", { id }, value), html("span", {}, label));
const figures = (...each) => html("div", { class: "figures" }, each);

function table(headings, rows) {
  const row = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  return html("table", {}, row("th", headings), rows.map((cells) => row("td", cells)));
}

// `parts` are [tone, amount].
function bar(total, ...parts) {
  const pieces = parts.map(([tone, amount]) => {
    const piece = html("i", { class: tone });
    piece.style.width = `${(100 * amount) / (total || 1)}%`;
    return piece;
  });
  return html("div", { class: "bar" }, pieces);
}

// `entries` are [tone, label].
const legend = (...entries) =>
  html("div", { class: "legend" }, entries.map(([tone, label]) =>
    html("span", { class: tone }, label)));

