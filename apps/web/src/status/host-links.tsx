import { Fragment, type ReactNode } from "react";
import { formatNumber } from "../lib/format";
import { hostPath } from "../lib/paths";
import { TextLink } from "../ui/controls";
import { Muted } from "../ui/layout";

interface HostLinksProps<Host> {
  hosts: Host[];
  /** How many there are in all, when that is more than are listed. */
  total?: number;
  note?(host: Host): string;
}

export function HostLinks<Host extends { id: string; name: string }>(props: HostLinksProps<Host>): ReactNode {
  const { hosts, total = 0, note } = props;
  return (
    <>
      {hosts.map((host, at) => (
        <Fragment key={host.id}>
          {at > 0 && ", "}
          <TextLink href={hostPath(host.id)}>{host.name}</TextLink>
          {note && <Muted> ({note(host)})</Muted>}
        </Fragment>
      ))}
      {total > hosts.length && <Muted> and {formatNumber(total - hosts.length)} more</Muted>}
    </>
  );
}
