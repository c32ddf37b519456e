import {
  Chart,
  type ChartConfiguration,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  LogarithmicScale,
  type Plugin,
  PointElement,
  type Scale,
  Tooltip,
} from "chart.js";
import { type ReactNode, useEffect, useRef } from "react";
import { timeTicks } from "../charts/ticks";
import { formatMoment } from "../lib/time";
import { useStable } from "../lib/use-stable";
import { type Palette, usePalette } from "../lib/use-theme";
import { formatMeasured } from "./figures";
import type { XyScene } from "./xy-scene";

Chart.register(LineController, LineElement, PointElement, LinearScale, LogarithmicScale, Legend, Tooltip);

const COLOURS = 8;
const DOTS_UP_TO_POINTS = 60;
const PIXELS_PER_TICK = 80;

function dividersOf({ dividers = [] }: XyScene, palette: Palette): Plugin<"line"> {
  return {
    id: "dividers",
    beforeDatasetsDraw({ ctx: context, chartArea: area, scales }) {
      context.save();
      context.fillStyle = palette("muted");
      dividers.forEach(({ x, text }, at) => {
        const left = scales.x?.getPixelForValue(x) ?? 0;
        const isLate = left > area.left + area.width / 2;
        context.fillRect(left, area.top, 1, area.height);
        context.textAlign = isLate ? "right" : "left";
        context.fillText(text, left + (isLate ? -5 : 5), area.bottom - 6 - 14 * (at % 3));
      });
      context.restore();
    },
  };
}

function relabel(scale: Scale, xUnit: string): void {
  const most = Math.max(2, scale.chart.width / PIXELS_PER_TICK);
  if (xUnit === "time") scale.ticks = timeTicks({ from: scale.min, to: scale.max }, most);
  if (xUnit !== "bytes") return;
  scale.ticks = Array.from({ length: 11 }, (_, power) => 16 ** power)
    .filter((value) => value >= scale.min && value <= scale.max)
    .map((value) => ({ value, label: formatMeasured(value, xUnit) }));
}

function configurationOf(scene: XyScene, palette: Palette): ChartConfiguration<"line"> {
  const { xUnit, yUnit, lines } = scene;
  const color = palette("muted");
  const axis = { border: { display: false }, grid: { color: palette("line") }, ticks: { color, maxRotation: 0 } };
  const datasets = lines.map(({ name, points, isAlarming }, at) => {
    const colour = palette(isAlarming ? "warning" : `series-${at % COLOURS}`);
    return {
      ...{ label: name, borderColor: colour, backgroundColor: colour, borderWidth: 1.5, clip: false as const },
      data: points.map(([x, y]) => ({ x, y })),
      showLine: !isAlarming,
      pointStyle: isAlarming ? "triangle" : "circle",
      pointRadius: isAlarming ? 6 : points.length <= DOTS_UP_TO_POINTS ? 2.5 : 0,
    };
  });
  const formatX = (x: number): string => (xUnit === "time" ? formatMoment(x) : formatMeasured(x, xUnit));
  return {
    type: "line",
    data: { datasets },
    plugins: [dividersOf(scene, palette)],
    options: {
      animation: false,
      maintainAspectRatio: false,
      layout: { padding: { right: 16 } },
      interaction: { mode: "nearest", intersect: false },
      scales: {
        x: {
          ...axis,
          type: xUnit === "bytes" ? "logarithmic" : "linear",
          bounds: xUnit === "time" || xUnit === "bytes" ? "data" : "ticks",
          title: { display: xUnit !== "time", text: xUnit, color },
          afterTickToLabelConversion: (scale: Scale) => relabel(scale, xUnit),
        },
        y: { ...axis, beginAtZero: true, title: { display: true, text: yUnit, color } },
      },
      plugins: {
        legend: { align: "end", labels: { color, usePointStyle: true, boxHeight: 6 } },
        tooltip: {
          callbacks: {
            title: ([item]) => formatX(item?.parsed.x ?? 0),
            label: ({ dataset, parsed }) => `${dataset.label}: ${formatMeasured(parsed.y ?? 0, yUnit)}`,
          },
        },
      },
    },
  };
}

export function XyCanvas({ scene: given }: { scene: XyScene }): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const scene = useStable(given);
  const palette = usePalette();
  useEffect(() => {
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    const chart = canvas.current && new Chart(canvas.current, configurationOf(scene, palette));
    return () => chart?.destroy();
  }, [scene, palette]);
  return <canvas ref={canvas} />;
}
