/** The API's topics, in the reference's order. Each claims the routes in which it names the last known segment. */
export const topics = [
  { name: "Hosts and GPUs", description: "The fleet as it is now.", segments: "hosts gpus fleet load verdicts" },
  { name: "History", description: "Samples and events over time.", segments: "series history events" },
  { name: "Inventory", description: "Facts, to filter and export.", segments: "inventory gpu-models" },
  {
    name: "Free GPUs and the wall",
    description: "What is free, and wall displays.",
    segments: "free-gpus wall wall-links",
  },
  { name: "Jobs and usage", description: "Who used what, and what it cost.", segments: "jobs usage" },
  {
    name: "Alerts",
    description: "Findings, and what people did about them.",
    segments:
      "alerts alert-groups alert-history checks skipped-checks acknowledgements acceptances retire retired-gpus",
  },
  { name: "Muting", description: "Silences and maintenance.", segments: "silences maintenance" },
  { name: "Rules", description: "Tunings, policies, thresholds and drift.", segments: "rules drift" },
  { name: "Notifications", description: "Where alerts are sent.", segments: "channels deliveries heartbeat" },
  {
    name: "Runs",
    description: "Probes on demand and on schedule.",
    segments: "runs run-previews run-settings schedules cron-times",
  },
  {
    name: "Results",
    description: "What probes measured, ranked and compared.",
    segments: "results summary comparison report cohorts ranking acceptance-floors",
  },
  { name: "Signing in", description: "Sessions, by password or through a provider.", segments: "setup session oidc" },
  { name: "Users and tokens", description: "Who may do what.", segments: "users api-tokens enrolment-tokens audit" },
  {
    name: "The hub",
    description: "Its settings, health and metrics.",
    segments: "settings status healthz metrics openapi.json install",
  },
];

export function topicOf(path: string): string | undefined {
  return path
    .split("/")
    .map((segment) => topics.find(({ segments }) => segments.split(" ").includes(segment))?.name)
    .findLast(Boolean);
}
