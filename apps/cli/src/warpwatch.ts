import { hostSummaries } from "./host-summaries";
import { runProgram } from "./program";

await runProgram({
  serve: { summary: "Run the hub", load: () => import("./commands/serve") },
  agent: { summary: hostSummaries.agent, load: () => import("./commands/agent") },
  snapshot: { summary: hostSummaries.snapshot, load: () => import("./commands/snapshot") },
  doctor: { summary: hostSummaries.doctor, load: () => import("./commands/doctor") },
  inspect: { summary: hostSummaries.inspect, load: () => import("./commands/inspect") },
  rules: { summary: "Apply or export a hub's rules, as a YAML file", load: () => import("./commands/rules") },
  maintenance: { summary: "Put hosts in maintenance, or take them out", load: () => import("./commands/maintenance") },
  probe: { summary: hostSummaries.probe, load: () => import("./commands/probe") },
  run: { summary: "Run probes on a hub's hosts, now or on a schedule", load: () => import("./commands/run") },
  usage: { summary: "Report GPU-hours, energy and cost from a hub", load: () => import("./commands/usage") },
  top: { summary: "Watch a hub's fleet live, in the terminal", load: () => import("./commands/top") },
  free: { summary: "Find free GPUs on a hub's hosts", load: () => import("./commands/free") },
  demo: { summary: "Run a hub on scratch data with a made-up fleet", load: () => import("./commands/demo") },
  simulate: { summary: "Report made-up hosts to a hub", load: () => import("./commands/simulate") },
  backup: { summary: "Write the hub's whole database to a file", load: () => import("./commands/backup") },
  restore: { summary: "Replace the hub's database with a backup", load: () => import("./commands/restore") },
  user: { summary: "List and add users, and reset a lost password", load: () => import("./commands/user") },
});
