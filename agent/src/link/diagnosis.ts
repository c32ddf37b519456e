import { shownUrl } from "./hub-address";

interface Diagnosis {
  /** Matches the code and message of the underlying error. */
  symptom: RegExp;
  advice(url: URL): string;
}

const diagnoses: Diagnosis[] = [
  {
    symptom: /ENOTFOUND|EAI_/,
    advice: ({ hostname }) => `the name ${hostname} does not resolve. Check --hub and this host's DNS`,
  },
  {
    symptom: /ECONNREFUSED/,
    advice: () => "the connection was refused. Check that the hub runs, and the port in --hub",
  },
  {
    symptom: /ALTNAME/,
    advice: ({ hostname }) =>
      `its certificate is not for ${hostname}. Use a name from the certificate in --hub, or reissue it`,
  },
  {
    symptom: /CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/,
    advice: () => "its certificate has expired or is not valid yet. Renew it, or correct this host's clock",
  },
  {
    symptom: /CERT|UNABLE_TO_|INVALID_CA|INVALID_PURPOSE/,
    advice: () => "its certificate is not trusted. Give the certificate of the CA that signed it with --ca FILE",
  },
  {
    symptom: /wrong version number|packet length too long/,
    advice: () => "it does not speak TLS. Try http:// in --hub",
  },
  {
    symptom: /Unexpected server response: 50[234]/,
    advice: () => "a proxy answers, but the hub behind it does not. Check that the hub runs",
  },
  {
    symptom: /Unexpected server response: 30\d/,
    advice: () => "it redirects elsewhere. Give the final address in --hub, which often starts with https://",
  },
  {
    symptom: /Unexpected server response|Invalid namespace|Parse Error|parse error|Invalid /,
    advice: () => "what answers is not a Warpwatch hub. Check --hub, and that any proxy passes WebSockets on",
  },
  {
    symptom: /ECONNRESET|EPIPE|socket hang up|transport close/,
    advice: ({ protocol }) =>
      `it closed the connection. Check that the hub runs${protocol === "http:" ? "; if it uses TLS, put https:// in --hub" : ""}`,
  },
  {
    symptom: /timeout|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH/,
    advice: () => "it does not answer. Check --hub, and the network and firewalls on the way",
  },
];

/** socket.io wraps the WebSocket's error event, which wraps the system's error. */
function symptomOf(error: Error): string {
  const { description } = error as { description?: { error?: NodeJS.ErrnoException } };
  const cause: NodeJS.ErrnoException = description?.error ?? error;
  return `${cause.code ?? ""} ${cause.message}`.trim();
}

/** One line on why a connection failed, and what to do. */
export function diagnose(url: URL, error: Error): string {
  const symptom = symptomOf(error);
  const advice = diagnoses.find((known) => known.symptom.test(symptom))?.advice(url) ?? `${symptom}. Check --hub`;
  return `Cannot reach the hub at ${shownUrl(url)}: ${advice}.`;
}
