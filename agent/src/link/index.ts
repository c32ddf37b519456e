export type { Credentials } from "./connection";
export { type HubAddress, parseHubUrl, readCertificateAuthority } from "./hub-address";
export { Link, type LinkOptions, RefusedError } from "./link";
