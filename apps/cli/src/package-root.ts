import { fileURLToPath } from "node:url";

/** The folder with Warpwatch's package.json: as far above src/ as above dist/. Not for the host commands. */
export const packageRoot: string = fileURLToPath(new URL("../../..", import.meta.url));
