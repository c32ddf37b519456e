export * from "./code";
export * from "./drivers";
export * from "./machines";
export * from "./start";
