import { defineConfig } from "vitest/config";

export default defineConfig({ test: { include: ["tests/released/record.ts"], testTimeout: 900_000 } });
