// The page of a run. The filters narrow the map and the table. Each chart varies one axis from
// the chosen scenario and holds the others fixed, so that no point averages unlike scenarios.
const { data, el, hint, card, groupBy, format, styleOf, tinted, backendTag } = globalThis.ui;
const { assignStyles, filters, table, layOut, chartCard, logAxis, series } = globalThis.ui;

const scenarios = data.scenarios;
const cells = scenarios.flatMap((scenario) =>
  scenario.cells.map((cell) => Object.assign(cell, { scenario })),
);
const axes = Object.keys(scenarios[0].axes);

// The map tells its winners apart by colour, so they choose first. Those without a time are last.
assignStyles(scenarios.flatMap((scenario) => scenario.best.slice(0, 1)));
assignStyles(cells.filter((cell) => cell.ns).map((cell) => cell.backend));
assignStyles(cells.map((cell) => cell.backend));

function duplicatesOf({ distinctShare: share }) {
  const rounded = share >= 0.1 ? share.toFixed(2) : share.toPrecision(1);
  return Number((100 - 100 * Number(rounded)).toFixed(10));
}

for (const scenario of scenarios) {
  scenario.timed = scenario.cells.filter((cell) => cell.ns).sort((a, b) => a.ns - b.ns);
  scenario.duplicates = scenario.timed.length > 0 ? duplicatesOf(scenario) : null;
}
const timedScenarios = scenarios.filter((scenario) => scenario.timed.length > 0);

/** Returns a function from a scenario to all those with the same `keyOf` and the same axes, apart
 * from the axis `leftOut`. */
function sliceBy(keyOf, leftOut) {
  const kept = axes.filter((axis) => axis !== leftOut);
  const key = (scenario) =>
    JSON.stringify([keyOf(scenario), kept.map((axis) => scenario.axes[axis])]);
  const groups = groupBy(timedScenarios, key);
  return (scenario) => groups.get(key(scenario));
}
const atItsRatio = sliceBy((scenario) => scenario.duplicates);
const atItsCount = sliceBy((scenario) => scenario.distinct);
const atItsSize = sliceBy((scenario) => scenario.size);
const onItsKeys = sliceBy((scenario) => scenario.keys, "threads");
const chartPoints = (scenario) =>
  atItsRatio(scenario).length + atItsSize(scenario).length + onItsKeys(scenario).length;

function perKey(scenario, ns) {
  return ns / scenario.keysPerCall;
}

const logSpan = (values) => Math.log(Math.max(...values) / Math.min(...values));

/** Draws a line for each backend. `xOf` gives a scenario's x. The floor is a line too if it leaves
 * the others three quarters of the height, and otherwise the subtitle gives it. */
function drawLines(chart, lead, line, xOf, xAxis) {
  if (new Set(line.map(xOf)).size < 2) {
    chart.draw("", null);
    return;
  }
  const ordered = [...line].sort((a, b) => a.size - b.size || a.duplicates - b.duplicates);
  const byBackend = groupBy(
    ordered.flatMap((scenario) => scenario.timed),
    (cell) => cell.backend,
  );
  const pointOf = ({ scenario, backend, ns, low, high }) => ({
    x: xOf(scenario),
    y: perKey(scenario, ns),
    low: perKey(scenario, low),
    high: perKey(scenario, high),
    tip: `${backend}: ${format.figure(perKey(scenario, ns))} ns/key, ${format.time(ns)} a call`,
  });
  const datasets = [...byBackend].map(([backend, own]) => series(backend, own.map(pointOf)));
  const floor = ordered
    .filter((scenario) => scenario.floor)
    .map((scenario) => pointOf({ scenario, backend: "floor", ns: scenario.floor }));
  const times = datasets.flatMap((set) => set.data.flatMap(({ low, high }) => [low, high]));
  const floors = floor.map(({ y }) => y);
  const sentences = [lead, "Whiskers span the quartiles."];
  if (floors.length > 0) {
    const ends = new Set([Math.min(...floors), Math.max(...floors)].map(format.figure));
    const range = [...ends].join(" to ");
    sentences.push(`The floor only reads the keys and writes the outputs: ${range} ns/key.`);
    if (logSpan(times) >= 0.75 * logSpan([...times, ...floors])) {
      const grey = { borderColor: "#8a8f98", borderDash: [4, 4], borderWidth: 1.5 };
      datasets.push({ label: "floor", data: floor, pointRadius: 0, pointStyle: "line", ...grey });
      times.push(...floors);
    }
  }
  const scales = { x: xAxis, y: logAxis("time per key (ns)", format.plain, times) };
  chart.draw(sentences.join(" ").trim(), { type: "line", datasets, options: { scales } });
}

const charts = {
  calls: chartCard("calls", "Time of one call"),
  memory: chartCard("memory", "Memory against time"),
  size: chartCard("size", "Time per key against size"),
  duplicates: chartCard("duplicates", "Time per key against duplicates"),
  threads: chartCard("threads", "Thread scaling"),
};

function drawCalls(scenario) {
  const bars = scenario.timed.map(({ backend, ns, low, high }) => {
    const note = format.time(ns);
    return { x: ns, y: backend, low, high, note, tip: `${backend}: ${note}` };
  });
  const x = {
    suggestedMax: 1.3 * Math.max(...bars.map((bar) => bar.high)),
    title: { display: true, text: "time per call" },
    ticks: { callback: (ns) => format.time(ns, format.plain), maxRotation: 0, autoSkipPadding: 20 },
  };
  const colours = bars.map((bar) => styleOf(bar.y).colour);
  charts.calls.draw("Shorter is faster. Whiskers span the quartiles of the rounds.", {
    type: "bar",
    labels: bars.map((bar) => bar.y),
    datasets: [{ data: bars, backgroundColor: colours, maxBarThickness: 22 }],
    legend: false,
    options: {
      indexAxis: "y",
      scales: { x, y: { ticks: { autoSkip: false }, grid: { display: false } } },
    },
  });
}

function drawMemory(scenario) {
  const measured = scenario.timed.filter((cell) => cell.bytes !== null);
  const datasets = measured.map(({ backend, ns, bytes }) => {
    const tip = `${backend}: ${format.time(ns)}, ${format.bytes(bytes)}`;
    return { ...series(backend, [{ x: ns, y: bytes / 2 ** 20, tip }]), pointRadius: 6 };
  });
  const times = scenario.timed.map((cell) => cell.ns);
  const x = logAxis("time per call", (value) => format.time(value, format.plain), times);
  const y = { beginAtZero: true, grace: "8%", title: { display: true, text: "peak memory (MiB)" } };
  charts.memory.draw("Lower left is better. Memory is the peak above the keys, with the outputs.", {
    type: "scatter",
    datasets,
    options: { scales: { x, y } },
  });
}

function drawSizes(scenario) {
  const byRatio = atItsRatio(scenario).length >= atItsCount(scenario).length;
  const line = byRatio ? atItsRatio(scenario) : atItsCount(scenario);
  const sizes = [...new Set(line.map((other) => other.size))].sort((a, b) => a - b);
  const at = byRatio
    ? `${scenario.duplicates}% duplicates`
    : `${format.count(scenario.distinct)} distinct`;
  const x = logAxis("size (keys)", format.count, sizes, sizes);
  drawLines(charts.size, `At ${at}.`, line, (other) => other.size, x);
}

function drawDuplicates(scenario) {
  const line = atItsSize(scenario);
  const x = { type: "category", title: { display: true, text: "duplicates (% of the keys)" } };
  x.labels = [...new Set(line.map((other) => other.duplicates))].sort((a, b) => a - b).map(String);
  const lead = `At ${format.count(scenario.size)} keys.`;
  drawLines(charts.duplicates, lead, line, (other) => String(other.duplicates), x);
}

function drawThreads(scenario) {
  const line = [...onItsKeys(scenario)].sort((a, b) => a.threads - b.threads);
  const counts = [...new Set(line.map((other) => other.threads))];
  const x = logAxis("threads", String, counts, counts);
  drawLines(charts.threads, "", line, (other) => other.threads, x);
}

const facets = Object.fromEntries(axes.map((axis) => [axis, (scenario) => scenario.axes[axis]]));
const scenarioFilters = filters(scenarios, facets, applyFilters);
const cellFilters = filters(
  cells,
  { backend: (c) => c.backend, status: (c) => c.status },
  fillTable,
);
const map = el("div", { class: "scroll" });
const picker = el("select", {
  name: "workload",
  change: () => choose(shown[picker.selectedIndex]),
});
const profile = el("p", {});
let shown = [];
let chosen = null;

function square(own = []) {
  const decided = own.filter((scenario) => scenario.best.length > 0);
  if (decided.length === 0) return null;
  const winners = [...groupBy(decided, (scenario) => scenario.best[0])];
  const [name, won] = winners.sort((a, b) => b[1].length - a[1].length)[0];
  const [first] = won;
  let detail = `${won.length} of ${decided.length} workloads`;
  if (decided.length === 1) {
    const { ns } = first.timed.find((cell) => cell.backend === name);
    detail = `${format.figure(perKey(first, ns))} ns/key${first.best.length > 1 ? ", a tie" : ""}`;
  }
  const attributes = {
    class: "square",
    style: tinted(name),
    title: decided.map((scenario) => `${scenario.label}: ${scenario.best.join(" = ")}`).join("\n"),
    "aria-pressed": own.includes(chosen),
    click: () => choose(own[(own.indexOf(chosen) + 1) % own.length]),
  };
  return el("button", attributes, backendTag(name), el("small", {}, detail));
}

function drawMap() {
  const sizeOf = (scenario) => Number(scenario.size.toPrecision(3));
  const sizes = [...new Set(shown.map(sizeOf))].sort((a, b) => a - b);
  const rows = [...groupBy(shown, (scenario) => scenario.duplicates)].sort((a, b) => a[0] - b[0]);
  const heads = ["duplicates", ...sizes.map((size) => `${format.count(size)} keys`)];
  const row = ([duplicates, own]) => {
    const bySize = groupBy(own, sizeOf);
    const squares = sizes.map((size) => el("td", {}, square(bySize.get(size))));
    return el("tr", {}, el("th", {}, `${duplicates}%`), squares);
  };
  const top = heads.map((head) => el("th", {}, head));
  const grid = el("table", { class: "map" }, el("tr", {}, top), rows.map(row));
  map.replaceChildren(rows.length > 0 ? grid : hint("No timed workload passes these filters."));
}

function choose(scenario) {
  chosen = scenario;
  picker.selectedIndex = shown.indexOf(scenario);
  profile.textContent = scenario?.profile ?? "";
  drawMap();
  if (!scenario) {
    for (const chart of Object.values(charts)) chart.draw("", null);
    return;
  }
  for (const draw of [drawCalls, drawMemory, drawSizes, drawDuplicates, drawThreads])
    draw(scenario);
}

const number = (title, key, show) => ({ title, key, show, kind: "number" });
const ifTimed = (key) => (cell) => (cell.ns ? key(cell) : null);
const slowdown = ({ ns, scenario }) => ns / scenario.timed[0].ns;
const spread = ({ ns, low, high }) => (50 * (high - low)) / ns;
const cellTable = table(
  [
    scenarios.length > 1 && {
      title: "Workload",
      key: (cell) => cell.scenario.label,
      kind: "long",
      once: true,
    },
    { title: "Backend", key: (cell) => cell.backend, show: backendTag },
    number(
      "Time",
      (cell) => cell.ns ?? null,
      (ns) => format.time(ns),
    ),
    number(
      "ns/key",
      ifTimed((cell) => perKey(cell.scenario, cell.ns)),
      format.figure,
    ),
    number("Spread", ifTimed(spread), (share) => `±${share.toFixed(0)}%`),
    cells.some((cell) => cell.p99) &&
      number(
        "99th percentile",
        (cell) => cell.p99 ?? null,
        (ns) => format.time(ns),
      ),
    number("vs fastest", ifTimed(slowdown), (ratio) => `${format.figure(ratio)}×`),
    number(
      "Memory",
      ifTimed((cell) => cell.bytes),
      format.bytes,
    ),
    { title: "Route or reason", key: (cell) => cell.note || null, kind: "long" },
  ].filter(Boolean),
);

function fillTable() {
  const ordered = scenarios
    .filter(scenarioFilters.passes)
    .flatMap((scenario) => [...scenario.timed, ...scenario.cells.filter((cell) => !cell.ns)]);
  cellTable.show(ordered.filter(cellFilters.passes));
}

function applyFilters() {
  shown = timedScenarios.filter(scenarioFilters.passes);
  picker.replaceChildren(...shown.map((scenario) => el("option", {}, scenario.label)));
  const [widest] = shown
    .map((scenario) => ({ scenario, width: chartPoints(scenario) }))
    .sort((a, b) => b.width - a.width || b.scenario.size - a.scenario.size);
  choose(shown.includes(chosen) ? chosen : widest?.scenario);
  fillTable();
}

const several = timedScenarios.length > 1;
const mapHint = hint("By size and duplicate ratio. Pick a square to see its charts.");
const pickerLine = el("div", { class: "filters" }, picker);
picker.setAttribute("aria-label", "The workload of the charts");
layOut(
  several && card("map", "The winner", mapHint, scenarioFilters.node, map),
  timedScenarios.length > 0 &&
    card("workload", "The keys", several ? pickerLine : hint(timedScenarios[0].label), profile),
  el(
    "div",
    { class: "charts" },
    Object.values(charts).map((chart) => chart.node),
  ),
  card("cells", "All cells", cellFilters.node, cellTable.node),
);
applyFilters();
