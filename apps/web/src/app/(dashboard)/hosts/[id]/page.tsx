export { HostPage as default } from "../../../../host/host-page";
