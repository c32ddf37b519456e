export * from "./acceptance";
export * from "./assess";
export { compare, isConclusive, speedChangePercent } from "./baseline";
export * from "./checks";
export * from "./reference";
