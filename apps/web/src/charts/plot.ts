import { Chart, type ChartDataset, LinearScale, LineController, LineElement, PointElement, type Scale } from "chart.js";
import zoomPlugin from "chartjs-plugin-zoom";
import { condensed, gapOf, type Point, runsOf } from "./points";
import type { Span } from "./range";
import { INSET, type Scene } from "./scene";
import { axisLabel, timeTicks, valueTicks } from "./ticks";

Chart.register(LineController, LineElement, PointElement, LinearScale, zoomPlugin);

const PIXELS_PER_TIME_TICK = 72;
const PIXELS_PER_VALUE_TICK = 28;
const PIXELS_PER_POINT = 1.5;
const LANE_PIXELS = 12;

/** More points than pixels draw as a scribble. As a mean within a band they show the same peaks, and cost less. */
function fitted(scene: Scene, pixels: number): Scene {
  const points = (scene.span.to - scene.span.from) / scene.stepSeconds;
  const factor = Math.floor((points * PIXELS_PER_POINT) / Math.max(1, pixels));
  if (factor < 2) return scene;
  const stepSeconds = scene.stepSeconds * factor;
  const lines = scene.lines.map((line) => ({ ...line, points: condensed(line.points, stepSeconds) }));
  return { ...scene, lines, stepSeconds };
}

/** A chart.js line chart that draws one scene after another. */
export class Plot {
  readonly #chart: Chart<"line", Point[]>;
  #scene: Scene;

  constructor(canvas: HTMLCanvasElement, scene: Scene, onZoom: (span: Span) => void) {
    this.#scene = scene;
    const colour = (token: string) => (): string => this.#scene.palette(token);
    const axis = {
      type: "linear",
      border: { display: false },
      ticks: {
        color: colour("muted"),
        font: { size: 11, family: getComputedStyle(canvas).fontFamily },
        autoSkip: false,
      },
    } as const;
    this.#chart = new Chart<"line", Point[]>(canvas, {
      type: "line",
      data: { datasets: [] },
      plugins: [{ id: "extremes", beforeDatasetsDraw: (chart) => this.#drawExtremes(chart) }],
      options: {
        parsing: false,
        normalized: true,
        animation: false,
        events: [],
        maintainAspectRatio: false,
        layout: { autoPadding: false, padding: { top: INSET.top, right: INSET.right } },
        elements: { point: { radius: 0 }, line: { borderJoinStyle: "round" } },
        scales: {
          x: {
            ...axis,
            ticks: { ...axis.ticks, maxRotation: 0, padding: 0 },
            grid: { drawOnChartArea: false, color: colour("line-strong"), tickLength: 5 },
            afterTickToLabelConversion: (scale) => this.#labelTimes(scale),
            afterFit: (scale) => Object.assign(scale, { height: INSET.bottom, paddingLeft: 0, paddingRight: 0 }),
          },
          y: {
            ...axis,
            ticks: { ...axis.ticks, padding: 6 },
            grid: { color: colour("line"), drawTicks: false },
            afterTickToLabelConversion: (scale) => this.#labelValues(scale),
            afterFit: (scale) => Object.assign(scale, { width: INSET.left, paddingTop: 0, paddingBottom: 0 }),
          },
        },
        plugins: {
          // Other charts register these two for all.
          legend: { display: false },
          tooltip: { enabled: false },
          zoom: {
            zoom: {
              mode: "x",
              drag: { enabled: true, threshold: 6, backgroundColor: "#8899bb44" },
              onZoomComplete: ({ chart: { scales } }) => {
                if (scales.x) onZoom({ from: scales.x.min, to: scales.x.max });
                // The page's range decides what is shown, and it may refuse to get shorter.
                this.draw(this.#scene);
              },
            },
          },
        },
      },
    });
  }

  draw(scene: Scene): void {
    const { data, options, width } = this.#chart;
    this.#scene = fitted(scene, width - INSET.left - INSET.right);
    const { lines, unit, span, stepSeconds, palette } = this.#scene;
    // Keeping the dataset objects lets chart.js keep its elements.
    data.datasets = lines.map(({ points, colour, dashed }, at) =>
      Object.assign(data.datasets[at] ?? {}, {
        data: points,
        borderColor: palette(colour),
        borderWidth: unit === "flags" ? LANE_PIXELS : 1.5,
        borderDash: dashed ? [4, 3] : [],
        spanGaps: gapOf(stepSeconds),
      } satisfies ChartDataset<"line", Point[]>),
    );
    Object.assign(options.scales?.x ?? {}, { min: span.from, max: span.to });
    this.#chart.update("none");
  }

  destroy(): void {
    this.#chart.destroy();
  }

  #labelTimes(scale: Scale): void {
    const width = scale.chart.width - INSET.left - INSET.right;
    // A label any nearer to the right edge would be cut off.
    const to = scale.max - ((scale.max - scale.min) * 16) / width;
    scale.ticks = timeTicks({ from: scale.min, to }, width / PIXELS_PER_TIME_TICK);
  }

  #labelValues(scale: Scale): void {
    const { lines, unit, ceiling, span, stepSeconds } = this.#scene;
    let [low, high] = [0, ceiling ?? 0];
    for (const { x, min, max } of lines.flatMap(({ points }) => points)) {
      if (x + stepSeconds >= span.from && x <= span.to) [low, high] = [Math.min(low, min), Math.max(high, max)];
    }
    const most = Math.max(2, Math.floor((scale.chart.height - INSET.top - INSET.bottom) / PIXELS_PER_VALUE_TICK));
    const unlabelled = unit === "flags" || lines.every(({ points }) => points.length === 0);
    const values = unlabelled ? [] : valueTicks(unit, low, high, Math.min(4, most));
    scale.ticks = values.map((value) => ({ value, label: axisLabel(unit, value) }));
    scale.min = values[0] ?? -lines.length;
    scale.max = values.at(-1) ?? 1;
  }

  /** The band from minimum to maximum, and a mark for each point that no line reaches. */
  #drawExtremes({ ctx: context, chartArea: area, scales }: Chart): void {
    const { lines, unit, stepSeconds, palette } = this.#scene;
    const xOf = (value: number): number => scales.x?.getPixelForValue(value) ?? 0;
    const yOf = (value: number): number => scales.y?.getPixelForValue(value) ?? 0;
    const reach = unit === "flags" ? LANE_PIXELS / 2 : 1.5;
    context.save();
    context.beginPath();
    context.rect(area.left, 0, area.width + 2, area.bottom + 2);
    context.clip();
    for (const { points, colour } of lines) {
      const [band, marks] = [new Path2D(), new Path2D()];
      for (const run of runsOf(points, stepSeconds)) {
        const [first] = run as [Point];
        if (run.length === 1) {
          marks.rect(xOf(first.x) - 1.5, yOf(first.max) - reach, 3, yOf(first.min) - yOf(first.max) + 2 * reach);
        } else if (stepSeconds > 1) {
          band.moveTo(xOf(first.x), yOf(first.min));
          for (const { x, max } of run) band.lineTo(xOf(x), yOf(max));
          for (const { x, min } of run.toReversed()) band.lineTo(xOf(x), yOf(min));
        }
      }
      context.fillStyle = palette(colour);
      context.globalAlpha = lines.length > 3 ? 0.1 : 0.22;
      context.fill(band);
      // A peak of one step is thinner than a pixel, and would vanish from a fill alone.
      context.strokeStyle = palette(colour);
      context.lineJoin = "round";
      context.stroke(band);
      context.globalAlpha = 1;
      context.fill(marks);
    }
    context.restore();
  }
}
