export { runAgent } from "./agent";
export type { AgentSettings } from "./settings";
