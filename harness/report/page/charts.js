// Wraps Chart.js: it applies the page's theme, and adds whiskers, logarithmic axes and saving.
const { Chart, ui } = globalThis;
const { el, hint, card, styleOf } = ui;

const themed = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

/** Draws a whisker for each point with `low` and `high`, along the chart's value axis, and a
 * bar's `note` behind it. */
const whiskers = {
  id: "whiskers",
  afterDatasetDraw(chart, { index, meta }) {
    const { ctx, scales } = chart;
    const dataset = chart.data.datasets[index];
    const across = chart.options.indexAxis === "y";
    ctx.save();
    ctx.strokeStyle = across ? themed("--ink") : dataset.borderColor;
    ctx.lineWidth = 1.25;
    ctx.beginPath();
    ctx.font = `12px ${Chart.defaults.font.family}`;
    Object.assign(ctx, { fillStyle: themed("--ink"), textBaseline: "middle" });
    for (const [i, { low, high, note }] of dataset.data.entries()) {
      const { x, y } = meta.data[i];
      if (note) ctx.fillText(note, scales.x.getPixelForValue(high) + 6, y);
      if (!Number.isFinite(low) || low === high) continue;
      const at = (value, side) =>
        across
          ? [scales.x.getPixelForValue(value), y + side]
          : [x + side, scales.y.getPixelForValue(value)];
      for (const [from, to] of [
        [at(low, 0), at(high, 0)],
        [at(low, -3), at(low, 3)],
        [at(high, -3), at(high, 3)],
      ]) {
        ctx.moveTo(...from);
        ctx.lineTo(...to);
      }
    }
    ctx.stroke();
    ctx.restore();
  },
};

/** Ticks that enclose the values: at 1, 2 and 5 in each decade, or only at 1 over many decades. */
function logTicks(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const steps = most / least > 300 ? [1] : [1, 2, 5];
  const all = [];
  for (let power = Math.floor(Math.log10(least)) - 1; power <= Math.log10(most) + 1; ++power) {
    all.push(...steps.map((step) => step * 10 ** power));
  }
  return all.slice(
    all.findLastIndex((tick) => tick < least),
    all.findIndex((tick) => tick > most) + 1,
  );
}

function logAxis(title, label, values, ticks = logTicks(values)) {
  return {
    type: "logarithmic",
    title: { display: true, text: title },
    min: Math.min(...ticks, ...values) / 1.05,
    max: Math.max(...ticks, ...values) * 1.05,
    afterBuildTicks(axis) {
      axis.ticks = ticks.map((value) => ({ value }));
    },
    ticks: { callback: (value) => label(value), maxRotation: 0, autoSkipPadding: 10 },
  };
}

function series(backend, points) {
  const { colour, point, dash } = styleOf(backend);
  return {
    label: backend,
    data: points,
    borderColor: colour,
    backgroundColor: colour,
    borderDash: dash,
    borderWidth: 2,
    pointStyle: point,
    pointRadius: 4,
    pointHoverRadius: 6,
  };
}

/** Breaks a text into lines of about `room` characters. */
const wrapped = (text, room) =>
  text.match(new RegExp(`\\S.{0,${room}}(?=\\s|$)|\\S{1,${room}}`, "g")) ?? [];

// A saved chart has this many pixels to one of the page, which is about 300 to the inch.
const savedScale = 3;

/** Downloads the chart as a PNG, with its headings and on the card's colour. */
function save(canvas, name, title, subtitle) {
  const chart = Chart.getChart(canvas);
  const shownScale = chart.options.devicePixelRatio;
  const rescale = (scale) => {
    chart.options.devicePixelRatio = scale;
    chart.resize();
  };
  const [margin, leading] = [12, 17];
  const lines = wrapped(subtitle, Math.floor(chart.width / 7.5));
  const top = margin + leading * (lines.length + 1.5);
  const image = el("canvas", {
    width: savedScale * (chart.width + 2 * margin),
    height: savedScale * (top + chart.height + margin),
  });
  const context = image.getContext("2d");
  context.fillStyle = themed("--card");
  context.fillRect(0, 0, image.width, image.height);
  context.scale(savedScale, savedScale);
  const write = (text, line, font, colour) => {
    Object.assign(context, {
      font: `${font} ${Chart.defaults.font.family}`,
      fillStyle: themed(colour),
    });
    context.fillText(text, margin, margin + leading * line, chart.width);
  };
  write(title, 0.8, "bold 15px", "--ink");
  for (const [i, line] of lines.entries()) write(line, i + 2, "12px", "--faint");
  rescale(savedScale);
  context.drawImage(canvas, margin, top, chart.width, chart.height);
  rescale(shownScale);
  el("a", { href: image.toDataURL("image/png"), download: `uniqbench-${name}.png` }).click();
}

/** A card with a chart. `draw` takes a subtitle and Chart.js's config, whose points have a `tip`. */
function chartCard(id, title) {
  const subtitle = hint("");
  const canvas = el("canvas", { role: "img", "aria-label": title });
  const plot = el("div", { class: "plot" }, canvas);
  const click = () => save(canvas, id, title, subtitle.textContent);
  const button = el("button", { class: "more save", click }, "Save PNG");
  const node = card(id, title, subtitle, plot);
  node.prepend(button);
  let latest = null;

  function paint() {
    Chart.getChart(canvas)?.destroy();
    node.hidden = !latest;
    if (!latest) return;
    const { type, datasets, labels, options, legend = true, rows } = latest;
    plot.style.height = rows ? `${4 + 1.6 * rows}rem` : "";
    Chart.defaults.color = themed("--faint");
    Chart.defaults.borderColor = themed("--line");
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    new Chart(canvas, {
      type,
      data: { labels, datasets },
      plugins: [whiskers],
      options: {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: "nearest", intersect: false },
        plugins: {
          legend: {
            display: legend,
            position: "bottom",
            labels: { usePointStyle: true, boxWidth: 7, boxHeight: 7 },
          },
          tooltip: { callbacks: { title: () => "", label: ({ raw }) => raw.tip } },
        },
        ...options,
      },
    });
  }
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paint);

  return {
    node,
    draw(text, config) {
      subtitle.textContent = text;
      latest = config;
      paint();
    },
  };
}

Object.assign(ui, { chartCard, logAxis, series });
