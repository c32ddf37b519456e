import { setUp } from "./steps/set-up.mjs";

setUp();
// In this process, so that signals reach the hub and its arguments are already in place.
await import("../bin/warpwatch.js");
