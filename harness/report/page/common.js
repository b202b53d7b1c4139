// The helpers that all pages share. Text from the data always becomes a text node and never markup,
// so a user's names cannot inject HTML.
const data = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main");

function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

const hint = (text) => el("p", { class: "hint" }, text);
const card = (id, title, ...children) => el("section", { id }, el("h2", {}, title), ...children);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const figure = (value) => (value >= 99.95 ? value.toFixed(0) : value.toPrecision(3));
const plain = (value) => String(Number(value.toPrecision(3)));

function withUnit(value, base, units, digits) {
  let scaled = value;
  let unit = 0;
  for (; scaled >= 999.5 && unit + 1 < units.length; ++unit) scaled /= base;
  return digits(scaled) + units[unit];
}

const format = {
  figure,
  plain,
  time: (ns, digits = figure) => withUnit(ns, 1000, [" ns", " µs", " ms", " s"], digits),
  bytes: (bytes) =>
    withUnit(bytes, 1024, [" B", " KiB", " MiB", " GiB"], bytes < 999.5 ? plain : figure),
  count: (count) => withUnit(count, 1000, ["", "k", "M", "G"], plain),
  change: (ratio) => `${ratio < 1 ? "−" : "+"}${Math.abs(100 * (ratio - 1)).toFixed(1)}%`,
};

// Okabe and Ito's colours for colour-blind readers, with an olive and a grey for their yellow and
// black.
const colours = "#0072b2 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00 #999933 #8a8f98".split(" ");
const points = "circle triangle rect rectRot star crossRot cross".split(" ");
const dashes = [[], [7, 3], [2, 3], [9, 3, 2, 3]];
const styles = new Map();

/** A colour in Ottosson's Oklab, where a distance is about as large as the difference looks. */
function oklab(colour) {
  const times = (rows, vector) =>
    rows.map((row) => row.reduce((sum, x, i) => sum + x * vector[i], 0));
  const linear = [1, 3, 5].map(
    (at) => (Number.parseInt(colour.slice(at, at + 2), 16) / 255) ** 2.2,
  );
  const cones = times(
    [
      [0.412, 0.536, 0.051],
      [0.212, 0.681, 0.107],
      [0.088, 0.282, 0.63],
    ],
    linear,
  );
  return times(
    [
      [0.21, 0.794, -0.004],
      [1.978, -2.429, 0.451],
      [0.026, 0.783, -0.809],
    ],
    cones.map(Math.cbrt),
  );
}

/** The colours of three hex digits that show on a light and on a dark page, and do not glare. */
const spareColours = Array.from({ length: 4096 }, (_, number) => {
  const colour = `#${number.toString(16).padStart(3, "0").replace(/./g, "$&$&")}`;
  return { colour, place: oklab(colour), room: Infinity };
}).filter(({ place: [light, a, b] }) => light > 0.48 && light < 0.8 && Math.hypot(a, b) < 0.22);

/** Keeps `room`, each spare colour's distance from the nearest one in use. */
function take(colour) {
  const taken = oklab(colour);
  for (const spare of spareColours) {
    spare.room = Math.min(spare.room, Math.hypot(...spare.place.map((x, i) => x - taken[i])));
  }
  return colour;
}

/** A backend's name decides its first choice of colour, so it looks the same on most pages. If an
 * earlier backend has that colour, it takes the next free one. Once `colours` are all in use, it
 * takes the spare colour that differs most from the others. */
function freeColour(backend) {
  if (styles.size >= colours.length) {
    return spareColours.reduce((best, spare) => (spare.room > best.room ? spare : best)).colour;
  }
  const taken = [...styles.values()].map((style) => style.colour);
  const hash = [...backend].reduce((sum, letter) => (31 * sum + letter.codePointAt(0)) % 997, 0);
  let index = hash % colours.length;
  while (taken.includes(colours[index])) index = (index + 1) % colours.length;
  return colours[index];
}

/** Gives each backend a colour of its own, a point and a dash. A page calls this before it draws.
 * The first colours are the easiest to tell apart, so it names its most important backends first. */
function assignStyles(backends) {
  for (const backend of [...new Set(backends)].sort()) {
    if (styles.has(backend)) continue;
    const colour = take(freeColour(backend));
    const index = colours.includes(colour) ? colours.indexOf(colour) : styles.size;
    styles.set(backend, {
      colour,
      point: points[index % points.length],
      dash: dashes[Math.floor(index / colours.length) % dashes.length],
    });
  }
}

const styleOf = (backend) => styles.get(backend);
const tinted = (backend) => `--colour: ${styleOf(backend).colour}`;
const backendTag = (name) => el("span", { class: "backend", style: tinted(name) }, name);

const collator = new Intl.Collator("en", { numeric: true });

/** Makes a drop-down list for each facet that has several values. `passes(item)` says whether an
 * item matches what is chosen in all of them. */
function filters(items, facets, onChange) {
  const chosen = new Map();
  const node = el("div", { class: "filters" });
  for (const [name, facetOf] of Object.entries(facets)) {
    const values = [...new Set(items.map(facetOf))].sort(collator.compare);
    if (values.length < 2) continue;
    const change = ({ target }) => {
      if (target.selectedIndex === 0) chosen.delete(facetOf);
      else chosen.set(facetOf, values[target.selectedIndex - 1]);
      onChange();
    };
    const options = ["any", ...values].map((value) => el("option", {}, value));
    node.append(el("label", {}, name, el("select", { name, change }, options)));
  }
  const passes = (item) => [...chosen].every(([facetOf, value]) => facetOf(item) === value);
  return { node, passes };
}

// More rows than this would slow the page down before anyone reads them.
const rowsAtOnce = 100;

/** A sortable table. Each column has a `title`, and a `key` that gives a row's value. It may have
 * `show` to format the value, `kind` as its CSS class, and `once` to hide a value that repeats the
 * row above. Null sorts last. */
function table(columns) {
  const body = el("tbody", {});
  const foot = el("p", { class: "hint" });
  const state = { rows: [], column: null, sign: 1, shown: rowsAtOnce };

  const compare = (first, second) => {
    const [a, b] = [state.column.key(first), state.column.key(second)];
    if (a === null || b === null) return (a === null) - (b === null);
    return state.sign * (typeof a === "number" ? a - b : collator.compare(a, b));
  };
  const cell = (row, above, { key, show, once, kind = "" }) => {
    const value = once && above && key(above) === key(row) ? null : key(row);
    return el("td", { class: kind }, value !== null && show ? show(value, row) : value);
  };
  const showMore = () => {
    state.shown *= 4;
    draw();
  };
  function draw() {
    const rows = state.column ? [...state.rows].sort(compare) : state.rows;
    const shown = rows.slice(0, state.shown);
    const cellsOf = (row, i) => columns.map((column) => cell(row, shown[i - 1], column));
    body.replaceChildren(...shown.map((row, i) => el("tr", {}, cellsOf(row, i))));
    foot.replaceChildren(`${shown.length} of ${rows.length.toLocaleString("en")} rows. `);
    if (shown.length < rows.length) {
      foot.append(el("button", { class: "more", click: showMore }, "Show more"));
    }
  }

  const heads = columns.map((column, index) => {
    const click = () => {
      state.sign = state.column === column ? -state.sign : 1;
      state.column = column;
      for (const head of heads) head.removeAttribute("aria-sort");
      heads[index].setAttribute("aria-sort", state.sign > 0 ? "ascending" : "descending");
      draw();
    };
    return el("th", { class: column.kind ?? "" }, el("button", { click }, column.title));
  });
  const grid = el("table", {}, el("thead", {}, el("tr", {}, heads)), body);
  return {
    node: el("div", {}, el("div", { class: "scroll" }, grid), foot),
    show(rows) {
      Object.assign(state, { rows, shown: rowsAtOnce });
      draw();
    },
  };
}

const itemsInSight = 8;

/** A list that shows its first few items, and folds the rest away. */
function folded(nodes) {
  const rest = nodes.slice(itemsInSight);
  const more = el("details", {}, el("summary", {}, `${rest.length} more`), el("ul", {}, rest));
  return [el("ul", {}, nodes.slice(0, itemsInSight)), rest.length > 0 && more];
}

/** Lays out a page: the answer's reasons, any failures, the page's own parts, and the setup. */
function layOut(...parts) {
  const failure = ({ text, command }) => el("li", {}, text, command && el("pre", {}, command));
  const items = (texts) => folded(texts.map((text) => el("li", {}, text)));
  const facts = data.facts.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]);
  const sections = [
    el(
      "div",
      { class: "lead" },
      data.reasons.map((text) => el("p", {}, text)),
    ),
    data.failures.length > 0 && card("failures", "Failures", folded(data.failures.map(failure))),
    ...parts,
    ...data.lists.map(({ title, texts }, i) => card(`list-${i}`, title, items(texts))),
    card(
      "setup",
      "Setup",
      el("dl", {}, facts),
      data.command && [hint("To repeat it:"), el("pre", {}, data.command)],
    ),
  ];
  main.replaceChildren(...sections.filter(Boolean));
}

globalThis.ui = {
  data,
  el,
  hint,
  card,
  groupBy,
  format,
  assignStyles,
  styleOf,
  tinted,
  backendTag,
  filters,
  table,
  layOut,
};
