// npm's `prepare` hook: the only one that runs both for `npm pack` and for an install from git.
import { isAbsolute } from "node:path";
import { readyToPack } from "./steps/pack.mjs";
import { setUp } from "./steps/set-up.mjs";

// It also runs after `npm ci` and `npx warpwatch` in a checkout. Only when packing does npm name the folder here.
if (isAbsolute(process.env.npm_package_resolved ?? "")) {
  setUp();
  readyToPack();
}
