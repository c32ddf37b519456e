import fc from "fast-check";
import { cases } from "./fuzz";

fc.configureGlobal({ seed: Number(process.env.WARPWATCH_TEST_SEED ?? 4680), numRuns: cases(100) });
