
// Draws the charts of charts.rs with uPlot.
{
  const HEIGHT = 220;
  const data = JSON.parse(document.getElementById("chart-data").textContent);
  const variable = (element, name) => getComputedStyle(element).getPropertyValue(name);
  const short = (value) => (value == null ? "" : String(Number(value.toPrecision(3))));

  function lineColour(number) {
    const sample = document.body.appendChild(document.createElement("i"));
    sample.className = `c${number}`;
    const colour = variable(sample, "--colour");
    sample.remove();
    return colour;
  }

  // A scale is logarithmic where its values span more than a factor of 20.
  function scale(values, mayBeLogarithmic) {
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return { least, most, isLogarithmic: mayBeLogarithmic && least > 0 && most > 20 * least };
  }

  function axis(more) {
    // Only the ticks that have a label get a line.
    const filter = (plot, ticks, number, ...rest) => plot.axes[number].filter(plot, ticks, number, ...rest);
    const rule = { stroke: () => variable(document.body, "--rule"), width: 1, filter };
    const font = "11px system-ui, sans-serif";
    const stroke = () => variable(document.body, "--aside");
    return { stroke, grid: rule, ticks: { show: false }, font, labelFont: font, labelSize: 16, ...more };
  }

  function drawIntervals(plot, lines) {
    const { ctx, bbox } = plot;
    const cap = 4 * devicePixelRatio;
    ctx.save();
    ctx.beginPath();
    ctx.rect(bbox.left - cap, bbox.top, bbox.width + 2 * cap, bbox.height);
    ctx.clip();
    ctx.lineWidth = 1.5 * devicePixelRatio;
    lines.forEach((line, number) => {
      const series = plot.series[number + 1];
      if (!series.show) return;
      ctx.strokeStyle = series.stroke();
      ctx.beginPath();
      for (const [place, , interval] of line.points.filter((point) => point[2])) {
        const x = plot.valToPos(place, "x", true);
        const ends = interval.map((end) => plot.valToPos(end, "y", true));
        ctx.moveTo(x, ends[0]);
        ctx.lineTo(x, ends[1]);
        for (const y of ends) {
          ctx.moveTo(x - cap, y);
          ctx.lineTo(x + cap, y);
        }
      }
      ctx.stroke();
    });
    ctx.restore();
  }

  // Traces have their frames at different places, so most have none right under the pointer.
  function nearestFrame(plot, series, under) {
    const values = plot.data[series];
    for (let step = 0; step < values.length; step++) {
      const found = [under - step, under + step].find((at) => values[at] != null);
      if (found != null) return found;
    }
    return under;
  }

  function options(chart, isCurve) {
    const points = chart.lines.flatMap((line) => line.points);
    const isOverRuns = chart.x_names.length > 0;
    const x = scale(points.map(([x]) => x), isCurve && !isOverRuns);
    const graphics = chart.lines.filter((line) => !line.is_reference).flatMap((line) => line.points);
    const y = scale((graphics.length ? graphics : points).flatMap(([, y, interval]) => [y, ...(interval ?? [])]), true);
    const runName = (run) => chart.x_names[run] ?? "";
    const tick = isOverRuns ? (run) => runName(run).replace("T", "\n").slice(0, 16) : short;
    const runAxis = isOverRuns && { incrs: [1, 2, 5, 10, 20, 50, 100, 500], space: 80, size: 40, label: null };
    return {
      width: 300,
      height: HEIGHT,
      padding: [10, isOverRuns ? 36 : 16, 0, 0],
      scales: {
        x: { time: false, distr: x.isLogarithmic ? 3 : 1, range: (_, from, to) => [from, to] },
        y: y.isLogarithmic
          ? { distr: 3, range: uPlot.rangeLog(y.least, y.most, 10, false) }
          : { range: [0, y.most * 1.05] },
      },
      axes: [
        axis({ label: chart.x, size: 24, values: (_, ticks) => ticks.map(tick), ...runAxis }),
        axis({ label: y.isLogarithmic ? "ms, logarithmic" : "ms", size: 44, space: 24, values: (_, ticks) => ticks.map(short) }),
      ],
      series: [
        { label: "at", value: (_, x) => (x == null ? "" : isOverRuns ? runName(x) : String(x)) },
        ...chart.lines.map((line) => ({
          label: line.name,
          stroke: lineColour(line.colour),
          width: 1.5,
          spanGaps: true,
          points: { show: isCurve || line.points.length === 1, size: 6, fill: lineColour(line.colour) },
          value: (_, ms) => short(ms),
        })),
      ],
      legend: { markers: { fill: (plot, series) => plot.series[series].stroke() } },
      cursor: { y: false, ...(!isCurve && { dataIdx: nearestFrame }) },
      hooks: { draw: [(plot) => drawIntervals(plot, chart.lines)] },
    };
  }

  // A curve has few points, each a case of its own, and stands in a card of its own.
  function add(parent, chart, isCurve) {
    const figure = parent.querySelector(".charts").appendChild(document.createElement("figure"));
    figure.classList.toggle("card", isCurve);
    figure.appendChild(document.createElement("figcaption")).textContent = chart.title;
    const holder = figure.appendChild(document.createElement("div"));
    holder.className = "plot";
    const columns = (line) => [0, 1].map((column) => line.points.map((point) => point[column]));
    const plot = new uPlot(options(chart, isCurve), uPlot.join(chart.lines.map(columns)), holder);
    const fit = () => plot.setSize({ width: holder.clientWidth, height: HEIGHT });
    new ResizeObserver(() => requestAnimationFrame(fit)).observe(holder);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => plot.redraw(false, true));
  }

  document.querySelectorAll(".times").forEach((card, number) => {
    add(card, data.traces[number], false);
    add(card, data.distributions[number], false);
  });
  for (const part of ["sweeps", "trends"]) {
    const section = document.getElementById(part);
    section.hidden = data[part].length === 0;
    data[part].forEach((chart) => add(section, chart, true));
  }
}
