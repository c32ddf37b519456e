export * from "./code";
export * from "./drivers";
export * from "./start";
