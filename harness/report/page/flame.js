// A differential flame graph. Each box is a function, below the one that calls it. Its width is its
// share of one side's time, and its colour says how its time changed.
globalThis.ui.flameGraph = (root) => {
  const { el, hint, format } = globalThis.ui;
  const state = { side: 1, path: [root] };
  const graph = el("div", { class: "flame" });
  const readout = el("p", { class: "hint readout" });

  const change = (node) => node.ns[1] - node.ns[0];
  const largest = (node) => Math.max(Math.abs(change(node)), ...node.callees.map(largest));
  const scale = largest(root) || 1;

  function describe(node) {
    const [before, after] = node.ns.map((ns) => (ns > 0 ? format.time(ns) : "0"));
    const sign = change(node) < 0 ? "−" : "+";
    return `${node.name}: ${before} to ${after} (${sign}${format.time(Math.abs(change(node)))})`;
  }

  /** `path` leads from the root to the box's function. A click zooms in on that function. */
  function box(path) {
    const node = path.at(-1);
    const hue = change(node) > 0 ? "230 80 30" : "40 130 220";
    const style = `background: rgb(${hue} / ${(0.75 * Math.abs(change(node))) / scale})`;
    const show = () => readout.replaceChildren(describe(node));
    const click = () => draw({ path });
    const attributes = { style, title: describe(node), click, mouseenter: show, focus: show };
    return el("button", attributes, node.name);
  }

  function subtree(path, share) {
    const node = path.at(-1);
    const callees = node.callees
      .filter((callee) => callee.ns[state.side] > 0)
      .map((callee) => subtree([...path, callee], callee.ns[state.side] / node.ns[state.side]));
    const style = `width: ${100 * share}%`;
    return el("div", { style }, box(path), el("div", { class: "callees" }, callees));
  }

  function draw(changes) {
    const { path } = Object.assign(state, changes);
    const callers = path.slice(0, -1).map((_, depth) => box(path.slice(0, depth + 1)));
    graph.replaceChildren(...callers, subtree(path, 1));
    readout.replaceChildren(describe(path.at(-1)));
  }

  const choose = ({ target }) => draw({ side: 1 - target.selectedIndex, path: [root] });
  const sides = ["candidate", "baseline"].map((side) => el("option", {}, side));
  draw({});
  return el(
    "div",
    {},
    hint(
      "The CPU time of one call. Red functions take longer than before, and blue ones less. " +
        "Click a function to zoom in.",
    ),
    el(
      "div",
      { class: "filters" },
      el("label", {}, "widths from the", el("select", { change: choose }, sides)),
    ),
    graph,
    readout,
  );
};
