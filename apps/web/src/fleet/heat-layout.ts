import type { GpuView, HostView } from "./model";

export interface Square {
  host: HostView;
  /** Null stands for a host with no GPUs, which may be the one in trouble. */
  gpu: GpuView | null;
  x: number;
  y: number;
}

export interface HeatLayout {
  squares: Square[];
  /** From one square to the next, in pixels. */
  pitch: number;
  height: number;
}

/** As large as lets the page's GPUs fit about half a screen, within what an eye and a finger can use. */
export function pitchFor(gpuCount: number, width: number): number {
  return Math.max(8, Math.min(28, Math.floor(Math.sqrt((width * 300) / Math.max(1, gpuCount)))));
}

/** Flows hosts like words: a host's squares stay together unless it is wider than a line. */
export function layOut(hosts: readonly HostView[], width: number, pitch: number): HeatLayout {
  const space = Math.round(pitch / 3);
  const squares: Square[] = [];
  let [x, y] = [0, 0];
  const makeRoom = (pixels: number): void => {
    if (x > 0 && x + pixels > width) [x, y] = [0, y + pitch + space];
  };
  for (const host of hosts) {
    makeRoom(host.gpus.length * pitch);
    for (const gpu of host.gpus.length > 0 ? host.gpus : [null]) {
      makeRoom(pitch);
      squares.push({ host, gpu, x, y });
      x += pitch;
    }
    x += space;
  }
  return { squares, pitch, height: y + pitch };
}

export function squareAt({ squares, pitch }: HeatLayout, pointX: number, pointY: number): number {
  return squares.findIndex(({ x, y }) => pointX >= x && pointX < x + pitch && pointY >= y && pointY < y + pitch);
}

/** Where an arrow key leads from the square at `at`, or null for another key. */
export function neighbour({ squares }: HeatLayout, at: number, key: string): number | null {
  const from = squares[at];
  if (!key.startsWith("Arrow")) return null;
  if (!from) return 0;
  if (key === "ArrowLeft") return Math.max(0, at - 1);
  if (key === "ArrowRight") return Math.min(squares.length - 1, at + 1);
  const line = key === "ArrowUp" ? squares.findLast(({ y }) => y < from.y) : squares.find(({ y }) => y > from.y);
  return line ? squares.findLastIndex(({ x, y }) => y === line.y && x <= from.x) : at;
}
