// The page of `ab` and `compare`.
const { data, el, card, format, styleOf, backendTag } = globalThis.ui;
const { assignStyles, filters, table, layOut, chartCard, flameGraph } = globalThis.ui;

assignStyles(data.cells.map((cell) => cell.backend));

const mostBars = 30;
const chart = chartCard("changes", "Change of time");
const percent = (ratio) => (ratio === null ? null : 100 * (ratio - 1));

function intervalOf({ low, high }) {
  return low === null ? "no interval" : `${format.change(low)} to ${format.change(high)}`;
}

/** The axis has no room for an id, so a bar gets its row's number and the start of its label. */
function barLabel(cell, width) {
  const text = `${cell.number}. ${cell.label}`;
  const room = Math.floor(width / 15);
  return text.length > room ? `${text.slice(0, room - 1)}…` : text;
}

function drawChanges(cells) {
  const timed = cells.filter((cell) => cell.ratio !== null);
  const size = (cell) => Math.abs(Math.log(cell.ratio));
  const largest = [...timed].sort((a, b) => b.fails - a.fails || size(b) - size(a));
  const kept = largest.slice(0, mostBars).sort((a, b) => b.ratio - a.ratio);
  const bars = kept.map((cell) => ({
    x: percent(cell.ratio),
    y: cell.id,
    low: percent(cell.low),
    high: percent(cell.high),
    tip: `${cell.label}: ${cell.verdict}, ${format.change(cell.ratio)} (${intervalOf(cell)})`,
  }));
  const limit = 100 * data.threshold;
  const ends = bars.flatMap(({ x, low, high }) => [low ?? x, high ?? x]);
  const x = {
    title: { display: true, text: "change of time (%)" },
    suggestedMin: Math.min(-limit, ...ends),
    suggestedMax: Math.max(limit, ...ends),
  };
  const ticks = {
    autoSkip: false,
    callback(i) {
      return barLabel(kept[i], this.chart.width);
    },
  };
  const shade = (cell) => styleOf(cell.backend).colour + (cell.moved ? "" : "55");
  const cut = kept.length < timed.length ? ` The ${mostBars} that moved most are shown.` : "";
  chart.draw(
    `Right is slower. Whiskers span the interval. A pale bar has no verdict of a change.${cut}`,
    bars.length > 0 && {
      type: "bar",
      labels: bars.map((bar) => bar.y),
      datasets: [{ data: bars, backgroundColor: kept.map(shade), maxBarThickness: 16 }],
      legend: false,
      rows: bars.length,
      options: { indexAxis: "y", scales: { x, y: { ticks, grid: { display: false } } } },
    },
  );
}

const verdictTag = (verdict, cell) => el("span", { class: cell.fails ? "bad" : "" }, verdict);
const number = (title, field, show) => ({
  title,
  key: (cell) => cell[field],
  show,
  kind: "number",
});
const cellTable = table([
  number("No.", "number", String),
  { title: "Verdict", key: (cell) => cell.verdict, show: verdictTag },
  { title: "Backend", key: (cell) => cell.backend, show: backendTag },
  { title: "Workload", key: (cell) => cell.workload, kind: "long" },
  number("Change", "ratio", format.change),
  number("Interval", "low", (_, cell) => intervalOf(cell)),
  number("Before", "before", (ns) => format.time(ns)),
  number("After", "after", (ns) => format.time(ns)),
  number("Memory", "bytes", (bytes) => `${bytes < 0 ? "−" : "+"}${format.bytes(Math.abs(bytes))}`),
  { title: "Note", key: (cell) => cell.reason || null },
]);

for (const [i, cell] of data.cells.entries()) {
  Object.assign(cell, { number: i + 1, label: `${cell.backend}, ${cell.workload}` });
}
const facet = (field) => [field, (cell) => cell[field]];
const facets = Object.fromEntries(["verdict", "backend", "dtype", "order"].map(facet));
const cellFilters = filters(data.cells, facets, applyFilters);

function applyFilters() {
  const cells = data.cells.filter(cellFilters.passes);
  drawChanges(cells);
  cellTable.show(cells);
}

/** The card of a finding that --explain has profiled. */
function whyCard({ number, verdict, label, why }) {
  const row = (tag, texts) =>
    el(
      "tr",
      {},
      texts.map((text, i) => el(tag, { class: i > 0 ? "number" : "symbol" }, text)),
    );
  const head = el("thead", {}, row("th", ["In one call", "Before", "After", "Change"]));
  const rows = why.rows.map((texts) => row("td", texts));
  return card(
    `why-${number}`,
    `Why it is ${verdict}: ${label}`,
    rows.length > 0 && el("div", { class: "scroll" }, el("table", {}, head, el("tbody", {}, rows))),
    why.remarks.map((text) => el("p", {}, text)),
    why.flame && flameGraph(why.flame),
  );
}

const whyCards = data.cells.filter((cell) => cell.why).map(whyCard);
layOut(...whyCards, chart.node, card("cells", "All cells", cellFilters.node, cellTable.node));
applyFilters();
