export * from "./drift";
export * from "./drift-columns";
export * from "./host-offline";
export * from "./hub-disk";
export * from "./policy";
export * from "./report";
export * from "./signs";
export * from "./threshold";
