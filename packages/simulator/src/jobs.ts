import { chance, jitter, mix, pick, wander } from "./noise";

export type JobKind = "training" | "inference" | "starved" | "copying" | "underfilled" | "held" | "idle";

export interface Job {
  kind: Exclude<JobKind, "idle">;
  /** Seeds everything about this run of the job. */
  key: number;
  startedAt: number;
  user: string;
  command: string;
  memoryShare: number;
}

/** What a GPU is doing in one second, each from 0 to 1. */
export interface Load {
  utilization: number;
  sm: number;
  tensor: number;
  bandwidth: number;
  /** The share of the way from idle power to the limit. */
  power: number;
  /** Follows power slowly. */
  heat: number;
  pcieInMebibytes: number;
  pcieOutMebibytes: number;
  /** Work in bursts shorter than a second, which the sensors catch at any stage. */
  burstiness: number;
}

type Choices = readonly [[user: string, command: string], ...[string, string][]];

const programs: Record<Job["kind"], Choices> = {
  training: [
    ["pretrain", "torchrun train.py --config configs/lm-13b.yaml"],
    ["finetune", "python sft.py --model base-8b --epochs 3"],
    ["vision", "python train_detector.py --batch-size 256"],
    ["speech", "python train_asr.py --precision bf16"],
  ],
  inference: [
    ["serving", "python serve.py --model chat-8b --port 8000"],
    ["evals", "python run_evals.py --suite nightly"],
  ],
  starved: [["datasets", "python embed.py --input /data/shards --workers 2"]],
  copying: [["analytics", "python score_tables.py --stream-from-host"]],
  underfilled: [["simulation", "./solver --grid 64 --steps 9000000"]],
  held: [["notebooks", "python -m ipykernel_launcher"]],
};

const memoryShares: Record<Job["kind"], [least: number, most: number]> = {
  training: [0.7, 0.96],
  inference: [0.55, 0.9],
  starved: [0.08, 0.25],
  copying: [0.1, 0.3],
  underfilled: [0.02, 0.08],
  held: [0.06, 0.5],
};

const WARM_UP_SECONDS = 12;
const CHECKPOINT_SECONDS = 9;
const LOAD_STEP_PERCENT = 5;
/** How often an agent reads the loads of processes, and the engine's activity. */
export const ROUND_SECONDS = 15;

/** The job that a group of GPUs runs at a second. Each group has turns of its own length, with a pause between. */
export function jobAt(group: number, kinds: readonly [JobKind, ...JobKind[]], second: number): Job | null {
  const turnSeconds = 600 + Math.floor(chance(group, 0) * 2400);
  const lead = Math.floor(chance(group, 1) * turnSeconds);
  const turn = Math.floor((second + lead) / turnSeconds);
  const key = mix(group, turn);
  const kind = pick(kinds, key, 0);
  const startedAt = turn * turnSeconds - lead + 20 + Math.floor(chance(key, 1) * 70);
  if (kind === "idle" || second < startedAt) return null;
  const [user, command] = pick(programs[kind], key, 2);
  const [least, most] = memoryShares[kind];
  return { kind, key, startedAt, user, command, memoryShare: least + chance(key, 3) * (most - least) };
}

/** A job takes its memory while it loads its model. */
export const memoryShareAt = (job: Job, second: number): number =>
  job.memoryShare * Math.min(1, (second - job.startedAt + 1) / WARM_UP_SECONDS);

const resting: Load = {
  utilization: 0,
  sm: 0,
  tensor: 0,
  bandwidth: 0,
  power: 0,
  heat: 0,
  pcieInMebibytes: 0,
  pcieOutMebibytes: 0,
  burstiness: 0,
};

export const desktopLoadAt = (gpu: number, second: number): Load => ({
  ...resting,
  utilization: 0.03 + 0.02 * jitter(gpu, second),
});

// The figures follow an H200 under the same loads: memory held, pinned uploads, matrix products, a starved loop.
const holding: Load = { ...resting, power: 0.07, heat: 0.07 };

/** `gpu` seeds what differs between the GPUs of one job. */
export function loadAt(job: Job | null, gpu: number, second: number): Load {
  if (!job) return resting;
  const age = second - job.startedAt;
  const noise = jitter(gpu, second);
  // The driver measures utilisation over part of a second, and power apart from both.
  const [glimpse, draw] = [jitter(gpu + 1, second), jitter(gpu + 2, second)];
  if (age < WARM_UP_SECONDS) {
    return { ...holding, utilization: 0.6 + 0.3 * noise, bandwidth: 0.01, pcieInMebibytes: 9000 + 3000 * noise };
  }
  const warmth = 1 - Math.exp((WARM_UP_SECONDS - age) / 25);
  switch (job.kind) {
    case "held":
      return holding;
    case "starved": {
      const load = working(0.21 + 0.21 * glimpse, 0.12 + 0.02 * noise, 0.26 + 0.025 * draw, 0.2 * warmth);
      return { ...load, burstiness: 1 };
    }
    case "copying":
      return {
        ...working(1, 0.06, 0.12, 0.1 * warmth),
        pcieInMebibytes: 52_000 + 500 * noise,
        pcieOutMebibytes: 3100 + 30 * noise,
      };
    case "underfilled":
      return { ...working(1, 0.08, 0.11, 0.1 * warmth), tensor: 0 };
    case "inference": {
      const demand = 0.76 + 0.12 * wander(job.key, second, 150) + 0.05 * wander(gpu, second, 7);
      const load = working(demand + 0.07 * glimpse, 0.75 * demand, 0.75 * demand + 0.02 * draw, 0.7 * demand * warmth);
      return { ...load, tensor: 0.15 * demand, bandwidth: 0.9 * demand + 0.02 * noise, burstiness: 0.2 };
    }
    case "training": {
      const sinceCheckpoint = age % (150 + Math.floor(chance(job.key, 4) * 200));
      const isCheckpoint = age > 60 && sinceCheckpoint < CHECKPOINT_SECONDS;
      const level = 0.78 + 0.18 * chance(job.key, 5);
      const heat = level * warmth * (1 - 0.25 * Math.exp(-Math.abs(sinceCheckpoint - CHECKPOINT_SECONDS) / 8));
      if (isCheckpoint)
        return { ...holding, heat, utilization: 0.04 + 0.04 * noise, pcieOutMebibytes: 5000 + 900 * noise };
      const sm = level + 0.015 * wander(job.key, second, 20) + 0.0015 * noise;
      return working(glimpse < -0.7 ? 0.98 : 1, sm, sm + 0.005 * draw, heat);
    }
  }
}

function working(utilization: number, sm: number, power: number, heat: number): Load {
  const bandwidth = 0.17 * sm;
  return {
    utilization,
    sm,
    tensor: 0.97 * sm,
    bandwidth,
    power,
    heat,
    pcieInMebibytes: 12 * sm,
    pcieOutMebibytes: 4 * sm,
    burstiness: 0,
  };
}

/** The driver's mean for a job's process over the round that ends at `second`, in the steps that an agent passes on. */
export function processLoadAt(job: Job, second: number): number {
  let sum = 0;
  for (let age = 0; age < ROUND_SECONDS; age++) {
    sum += loadAt(job, job.key, Math.max(job.startedAt, second - age)).utilization;
  }
  return LOAD_STEP_PERCENT * Math.round((100 * sum) / ROUND_SECONDS / LOAD_STEP_PERCENT);
}
