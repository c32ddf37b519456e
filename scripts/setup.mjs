import { setUp } from "./steps/set-up.mjs";

setUp();
console.log("Warpwatch is built. Try: npx warpwatch --help");
