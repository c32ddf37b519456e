export { type Machine, readMachine } from "./machine";
export { AgentState, defaultStateFolder, type Saved } from "./state";
