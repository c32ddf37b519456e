import type { Host } from "@warpwatch/model";
import Link from "next/link";
import type { ReactNode } from "react";
import { HostActions } from "../host/host-actions";
import { hostPath } from "../lib/paths";
import { Fetched } from "../ui/fetched";
import { Card } from "../ui/layout";
import { Table } from "../ui/table";
import { byId, useList, when } from "./shared";

export function RetiredHosts(): ReactNode {
  const hosts = useList<Host>("/hosts?retired=true");
  return (
    <Card title="Retired hosts" about="Out of the fleet, with their history kept.">
      <Fetched answer={hosts}>
        {(items) => (
          <Table
            label="Retired hosts"
            items={items}
            keyOf={byId}
            empty="None. A host is retired from its own page."
            columns={[
              {
                name: "Host",
                fit: "wrap",
                cell: ({ id, name }) => (
                  <Link href={hostPath(id)}>
                    <strong>{name}</strong>
                  </Link>
                ),
              },
              { name: "GPUs", cell: ({ gpuCount }) => gpuCount },
              { name: "Retired", cell: ({ retiredAt }) => when(retiredAt) },
              {
                name: "Actions",
                heading: null,
                cell: (host) => <HostActions host={host} onChanged={hosts.mutate} onDeleted={hosts.mutate} />,
              },
            ]}
          />
        )}
      </Fetched>
    </Card>
  );
}
