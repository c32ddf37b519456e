import type { Retention } from "@warpwatch/model";
import type { Store } from "@warpwatch/store";
import { addApiTokenRoutes } from "./access/api-token-routes";
import { Authenticator, type AuthenticatorOptions } from "./access/authenticator";
import { addEnrolmentTokenRoutes } from "./access/enrolment-token-routes";
import { addOidcRoutes, type Oidc } from "./access/oidc/routes";
import { addSessionRoutes } from "./access/session-routes";
import { addUserRoutes } from "./access/user-routes";
import { Users } from "./access/users";
import { Alerts } from "./alerts";
import { addAcknowledgementRoutes } from "./alerts/acknowledgement-routes";
import type { MaintenanceMode } from "./alerts/maintenance";
import { addMaintenanceRoutes, addSilenceRoutes } from "./alerts/muting-routes";
import type { Rhythm } from "./alerts/rhythm";
import { addAlertRoutes } from "./alerts/routes";
import { addWaiverRoutes } from "./alerts/waiver-routes";
import { AuditLog } from "./audit/audit-log";
import { addAuditRoutes } from "./audit/routes";
import { DailyBackups } from "./backups/daily";
import { Cluster } from "./cluster";
import { Agents } from "./fleet/agents";
import { addEventRoutes } from "./fleet/event-routes";
import { Fleet } from "./fleet/fleet";
import { Ownership } from "./fleet/ownership";
import { addFleetRoutes } from "./fleet/routes";
import { addFreeRoutes } from "./free/routes";
import { HistoryService } from "./history";
import { addHistoryRoutes } from "./history/routes";
import { Api } from "./http/api";
import { FrontDoor, type FrontDoorOptions } from "./http/front-door";
import { Installer } from "./install";
import { addInventoryRoutes } from "./inventory/routes";
import { Viewers } from "./live/viewers";
import { addLoadRoutes } from "./load/routes";
import type { Log } from "./log";
import { addMetricsRoute } from "./metrics/routes";
import { type NotificationOptions, Notifications } from "./notifications";
import { addNotificationRoutes } from "./notifications/routes";
import { Results } from "./results";
import { addAcceptanceRoutes } from "./results/acceptance-routes";
import { addResultRoutes } from "./results/routes";
import { RulesService } from "./rules";
import { addDriftRoutes } from "./rules/drift-routes";
import { addPreviewRoutes } from "./rules/preview-routes";
import { addRuleRoutes } from "./rules/routes";
import { type RunRhythm, Runs } from "./runs";
import { addRunRoutes } from "./runs/routes";
import { addScheduleRoutes } from "./runs/schedule-routes";
import { addSettingsRoutes } from "./settings/routes";
import { StatusService } from "./status";
import { addStatusRoutes } from "./status/routes";
import { Usage } from "./usage";
import { addJobRoutes } from "./usage/job-routes";
import { CommandPrivacy } from "./usage/privacy";
import { addUsageRoutes } from "./usage/routes";
import { addWallLinkRoutes } from "./wall/link-routes";
import { addWallRoutes } from "./wall/routes";

export interface ServiceOptions extends AuthenticatorOptions, FrontDoorOptions {
  store: Store;
  log: Log;
  packageRoot: string;
  bundlesFolder?: string;
  hubId: string;
  redisUrl?: string;
  ownToken: string;
  oidc: Oidc | undefined;
  caCertificate: string | null;
  fixedRetention: Partial<Retention>;
  alertRhythm?: Partial<Rhythm>;
  notifications?: NotificationOptions;
  runRhythm?: Partial<RunRhythm>;
  keepBackups?: number;
}

export interface Services {
  store: Store;
  log: Log;
  fixedRetention: Partial<Retention>;
  frontDoor: FrontDoor;
  authenticator: Authenticator;
  users: Users;
  oidc: Oidc | undefined;
  auditLog: AuditLog;
  backups: DailyBackups;
  fleet: Fleet;
  ownership: Ownership;
  cluster: Cluster;
  history: HistoryService;
  agents: Agents;
  alerts: Alerts;
  maintenance: MaintenanceMode;
  notifications: Notifications;
  runs: Runs;
  results: Results;
  rules: RulesService;
  usage: Usage;
  privacy: CommandPrivacy;
  viewers: Viewers;
  status: StatusService;
  installer: Installer;
  api: Api;
}

const routes: ((services: Services) => void)[] = [
  addFleetRoutes,
  addLoadRoutes,
  addHistoryRoutes,
  addEventRoutes,
  addInventoryRoutes,
  addAlertRoutes,
  addAcknowledgementRoutes,
  addWaiverRoutes,
  addSilenceRoutes,
  addMaintenanceRoutes,
  addNotificationRoutes,
  addEnrolmentTokenRoutes,
  addSessionRoutes,
  addOidcRoutes,
  addUserRoutes,
  addApiTokenRoutes,
  addSettingsRoutes,
  addStatusRoutes,
  addAuditRoutes,
  addRuleRoutes,
  addPreviewRoutes,
  addDriftRoutes,
  addRunRoutes,
  addScheduleRoutes,
  addResultRoutes,
  addAcceptanceRoutes,
  addUsageRoutes,
  addJobRoutes,
  addFreeRoutes,
  addWallRoutes,
  addWallLinkRoutes,
  addMetricsRoute,
];

/** Wires the hub's features together. Nothing runs yet. */
export function createServices(options: ServiceOptions): Services {
  const { store, log, hubId, ownToken, fixedRetention, packageRoot, caCertificate } = options;
  const authenticator = new Authenticator(store, options);
  const auditLog = new AuditLog(store, log);
  const fleet = new Fleet();
  const ownership = new Ownership({
    store,
    fleet,
    log,
    hubId,
    isWatched: (host) => cluster.frames.isWatchedElsewhere(host),
  });
  const isOnline = (hostId: string): boolean => fleet.host(hostId)?.online ?? false;
  const history = new HistoryService({ store, log, hubId, fixedRetention, isOnline });
  const agents = new Agents({ store, fleet, history, ownership, log, hubId, ownToken });
  const alerts = new Alerts({ ...options, fleet, agents });
  const results = new Results({ store, fleet, log });
  alerts.addHostJudge((host) => results.judge(host));
  const notifications = new Notifications({ ...options, ...options.notifications, alerts });
  const privacy = new CommandPrivacy(store, log);
  const rules = new RulesService({ store, fleet, agents, alerts, log });
  const viewers = new Viewers({ fleet, privacy, authenticator, log, alertTotals: () => alerts.board.totals() });
  const rereads = [() => alerts.book.sync(), () => rules.store.refresh(), () => privacy.load()];
  const cluster: Cluster = new Cluster({ ...options, fleet, agents, ownership, viewers, rereads });
  const backups = new DailyBackups(options);
  const isInMaintenance = (hostId: string): boolean => services.maintenance.of(hostId) !== null;
  const services: Services = {
    store,
    log,
    fixedRetention,
    authenticator,
    fleet,
    ownership,
    cluster,
    history,
    frontDoor: new FrontDoor(options),
    users: new Users(store),
    oidc: options.oidc,
    auditLog,
    backups,
    agents,
    alerts,
    maintenance: alerts.maintenance,
    notifications,
    results,
    runs: new Runs({ store, fleet, agents, results, log, hubId, isInMaintenance, runRhythm: options.runRhythm }),
    rules,
    usage: new Usage({ store, log, hubId, fleet, history, notifications }),
    privacy,
    viewers,
    status: new StatusService({ store, log, hubId, fleet, ownership, history, agents, backups, cluster }),
    installer: new Installer({ packageRoot, bundlesFolder: options.bundlesFolder, caCertificate }),
    api: new Api(authenticator, auditLog, privacy),
  };
  for (const add of routes) add(services);
  return services;
}
