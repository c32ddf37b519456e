import type { Row } from "@warpwatch/model";
import type { ReadFrame } from "./frame-reader";
import type { LatestSample } from "./summary";

function overwrite(kept: Row, fresh: Row): Row {
  for (let column = 0; column < fresh.length; column++) kept[column] = fresh[column] ?? null;
  return kept;
}

/**
 * The frame as a sample, written over the last one of the same GPUs. Rows that lived for a second would outlast the
 * young heap, and collecting them would be a quarter of a large hub's CPU time.
 */
export function sampleOf(frame: ReadFrame, gpuIds: readonly string[], last: LatestSample | undefined): LatestSample {
  const sample = last ?? { second: frame.second, host: frame.host, gpus: new Map() };
  sample.second = frame.second;
  overwrite(sample.host, frame.host);
  gpuIds.forEach((id, index) => {
    const [fresh, kept] = [frame.gpus[index], sample.gpus.get(id)];
    if (!fresh) sample.gpus.delete(id);
    else if (kept) overwrite(kept, fresh);
    else sample.gpus.set(id, fresh);
  });
  return sample;
}
