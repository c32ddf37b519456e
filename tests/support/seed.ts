import fc from "fast-check";

fc.configureGlobal({ seed: Number(process.env.WARPWATCH_TEST_SEED ?? 4680) });
