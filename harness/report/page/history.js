// The page of `history`.
const { data, el, card, format, tinted } = globalThis.ui;
const { assignStyles, filters, table, layOut, chartCard, series } = globalThis.ui;

const cells = data.machines.flatMap((machine) =>
  machine.cells.map((cell) => Object.assign(cell, { machine, backend: cell.id.split("/")[0] })),
);
assignStyles(cells.map((cell) => cell.backend));

const chart = chartCard("trend", "Time over the runs");

function drawTrend(cell) {
  if (!cell) {
    chart.draw("", null);
    return;
  }
  const { runs } = cell.machine;
  const points = runs.map((run, x) => {
    const y = cell.ns[x];
    return { x, y, tip: y === null ? "" : `${format.time(y)}: ${run.name}, ${run.started}` };
  });
  const line = series(cell.backend, points);
  Object.assign(line, { spanGaps: true, pointRadius: runs.length > 60 ? 0 : 3 });
  const changes = cell.changes.map(({ before, after, from, to, text }) => ({
    data: [
      { x: before, y: from, tip: text },
      { x: after, y: to, tip: text },
    ],
    borderColor: "#d55e0099",
    borderWidth: 7,
    pointRadius: 0,
  }));
  const labelOf = (i) => runs[i] && [runs[i].started.slice(0, 10), runs[i].commit];
  const x = {
    type: "linear",
    max: Math.max(1, runs.length - 1),
    title: { display: true, text: "run, by its date and commit" },
    ticks: { precision: 0, maxRotation: 0, maxTicksLimit: 9, callback: labelOf },
  };
  const y = {
    beginAtZero: true,
    title: { display: true, text: "time per call" },
    ticks: { callback: (ns) => format.time(ns, format.plain) },
  };
  const where = data.machines.length > 1 ? `, on ${cell.machine.name}` : "";
  const key = changes.length > 0 ? " A broad line marks a step or a drift." : "";
  chart.draw(`${cell.id}${where}.${key}`, {
    type: "line",
    datasets: [line, ...changes],
    legend: false,
    options: { scales: { x, y } },
  });
}

function sparkline(cell) {
  const timed = cell.ns.filter((ns) => ns !== null).map(Math.log);
  const least = Math.min(...timed);
  // The vertical range has a minimum, so that mere noise looks flat.
  const range = Math.max(Math.max(...timed) - least, 4 * Math.log1p(data.threshold));
  const at = (value, i) =>
    `${(112 * i) / (timed.length - 1 || 1)},${20 - (18 * (value - least)) / range}`;
  const make = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const [svg, line] = [make("svg"), make("polyline")];
  line.setAttribute("points", timed.map(at).join(" "));
  svg.setAttribute("class", "spark");
  svg.setAttribute("style", tinted(cell.backend));
  svg.append(line);
  return svg;
}

function overall({ ns }) {
  const timed = ns.filter((time) => time !== null);
  return timed.length > 0 ? timed.at(-1) / timed[0] : null;
}

function cellLink(id, cell) {
  const click = () => {
    drawTrend(cell);
    chart.node.scrollIntoView({ block: "nearest" });
  };
  return el("button", { class: "link", click }, id);
}

const cellTable = table(
  [
    { title: "Cell", key: (cell) => cell.id, show: cellLink, kind: "long" },
    data.machines.length > 1 && { title: "Machine", key: (cell) => cell.machine.name },
    { title: "Trend", key: overall, show: (_, cell) => sparkline(cell) },
    {
      title: "Latest",
      key: (cell) => cell.latest,
      show: (ns) => format.time(ns),
      kind: "number",
    },
    { title: "Changes", key: (cell) => cell.events.join("; ") || null, kind: "long" },
  ].filter(Boolean),
);
const facets = {
  machine: (cell) => cell.machine.name,
  backend: (cell) => cell.backend,
  state: (cell) => (cell.events.length > 0 ? "changed" : "steady"),
};
const cellFilters = filters(cells, facets, applyFilters);

function applyFilters() {
  const shown = cells.filter(cellFilters.passes);
  drawTrend(shown[0]);
  cellTable.show(shown);
}

layOut(chart.node, card("cells", "All cells", cellFilters.node, cellTable.node));
applyFilters();
