export type { Observation, Sample } from "../collectors/sampler";
export * from "./reporter";
export * from "./rows";
