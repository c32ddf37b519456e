export * from "./features";
export * from "./phrases";
export * from "./table";
