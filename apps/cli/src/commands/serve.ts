import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { type Address, createLog, logLevels, startHub } from "@warpwatch/hub";
import { PROVIDER_CALLBACK_PATH, UserError } from "@warpwatch/model";
import { openStore } from "@warpwatch/store";
import type { Command, Option } from "commander";
import { flag, wholeNumber } from "../flags";
import { dataFlag, listenFlag, parseOrigin, typedPath } from "../hub/flags";
import { startLocalAgent } from "../hub/local-agent";
import { type OidcFlags, oidcFlags, readOidc } from "../hub/oidc-flags";
import { readRedisUrl, redisFlag } from "../hub/redis-flag";
import { browserUrlOf, createPages, stopRequested } from "../hub/run";
import { readTls, type TlsFlags } from "../hub/tls-files";
import { packageRoot } from "../package-root";

interface ServeFlags extends TlsFlags, OidcFlags {
  listen: Address;
  data: string;
  localAgent: boolean;
  pages: boolean;
  publicUrl?: string;
  trustProxy?: boolean;
  redisUrl?: string;
  keepSecondsDays?: number;
  keepMinutesDays?: number;
  keepHoursDays?: number;
  keepBackups: number;
  logLevel: (typeof logLevels)[number];
}

const SAFE_TOKEN_LENGTH = 16;

const keepFlag = (tier: string): Option =>
  flag(`--keep-${tier}-days <days>`, `how long to keep the ${tier} tier, whatever Settings says`).argParser(
    wholeNumber(1, 36_500),
  );

export function define(command: Command): void {
  command
    .addOption(listenFlag("0.0.0.0"))
    .addOption(dataFlag())
    .addOption(flag("--no-local-agent", "do not watch this machine"))
    .addOption(flag("--no-pages", "serve only the API and the sockets"))
    .addOption(flag("--tls-cert <file>", "serve HTTPS with this PEM certificate chain").argParser(typedPath))
    .addOption(flag("--tls-key <file>", "the certificate's key").argParser(typedPath))
    .addOption(flag("--tls-ca <file>", "the private CA that installed agents should trust").argParser(typedPath))
    .addOption(flag("--public-url <url>", "the address that people and hosts use").argParser(parseOrigin))
    .addOption(flag("--trust-proxy", "believe the X-Forwarded headers of one reverse proxy"))
    .addOption(redisFlag())
    .addOption(keepFlag("seconds"))
    .addOption(keepFlag("minutes"))
    .addOption(keepFlag("hours"))
    .addOption(
      flag("--keep-backups <n>", "how many daily backups of the embedded database to keep; 0 makes none")
        .argParser(wholeNumber(0, 365))
        .default(3),
    )
    .addOption(flag("--log-level <level>", "what to log").choices(logLevels).default("info"))
    .addHelpText(
      "after",
      "\nDATABASE_URL selects PostgreSQL. WARPWATCH_ADMIN_TOKEN is an admin's API token for unattended set-up.",
    )
    .action(serve);
  for (const option of oidcFlags()) command.addOption(option);
}

async function serve(flags: ServeFlags): Promise<void> {
  // Left to itself, V8 lets a large fleet's heap grow to four times what is in use. With much less room than this, it
  // collects so often that live samples are held up.
  setFlagsFromString("--heap-growing-percent=75");
  const log = createLog(flags.logLevel);
  const adminToken = process.env.WARPWATCH_ADMIN_TOKEN?.trim() || undefined;
  if (adminToken && !/^[ -~]{1,1024}$/.test(adminToken)) {
    throw new UserError(
      "WARPWATCH_ADMIN_TOKEN must be up to 1,024 printable ASCII characters. Try: openssl rand -hex 24",
    );
  }
  if (adminToken && adminToken.length < SAFE_TOKEN_LENGTH) {
    log.warn("WARPWATCH_ADMIN_TOKEN is short enough to guess. Try: openssl rand -hex 24");
  }
  const databaseUrl = process.env.DATABASE_URL || undefined;
  const fixedRetention = Object.fromEntries(
    Object.entries({
      secondsDays: flags.keepSecondsDays,
      minutesDays: flags.keepMinutesDays,
      hoursDays: flags.keepHoursDays,
    }).filter(([, days]) => days !== undefined),
  );
  const oidc = readOidc(flags);
  const stopping = stopRequested();
  const hub = await startHub({
    ...readTls(flags),
    listen: flags.listen,
    publicUrl: flags.publicUrl,
    trustProxy: flags.trustProxy,
    redisUrl: readRedisUrl(flags.redisUrl, databaseUrl),
    adminToken,
    oidc,
    fixedRetention,
    keepBackups: flags.keepBackups,
    packageRoot,
    bundlesFolder: join(flags.data, "bundles"),
    log,
    openStore: () => openStore({ databaseUrl, dataFolder: flags.data, packageRoot, log }),
    createPages: flags.pages ? createPages : undefined,
  });
  const watchesItself = flags.localAgent && process.platform === "linux";
  const localAgent = watchesItself ? startLocalAgent(hub, flags.data, log) : null;

  const url = flags.publicUrl ?? browserUrlOf(hub, flags.tlsCert !== undefined);
  console.log(`Warpwatch is running at ${url}`);
  console.log(databaseUrl ? "Its data is in PostgreSQL." : `Its data is in ${flags.data}`);
  if (flags.localAgent && !watchesItself) console.log("This machine is not watched: the agent needs Linux.");
  if (oidc) console.log(`${oidc.issuer} must allow the redirect URI ${url}${PROVIDER_CALLBACK_PATH}`);
  if (hub.setupToken)
    console.log(`\nOpen this link to create the admin. It works once:\n\n  ${url}/setup#${hub.setupToken}\n`);

  await stopping;
  await localAgent?.stop();
  await hub.stop();
  process.exit(0);
}
