import { Server, X } from "lucide-react";
import type { ReactNode } from "react";
import { changeQuery, useQuery } from "../lib/use-query";
import { useOutlines } from "../live/hooks";
import { Button, type Choice, Select } from "../ui/controls";
import { Row } from "../ui/layout";
import { Dropdown, PickList } from "../ui/picker";
import { useCheckChoices } from "./hooks";
import { NO_FILTERS, openFilters, severityChoices, showChoices } from "./query";

function HostPicks({ close }: { close(): void }): ReactNode {
  const hosts = useOutlines();
  const picks = hosts.map(({ id, name }) => ({
    ...{ id, name, group: "Hosts" },
    run(): void {
      changeQuery({ host: name, hostId: null, gpuId: null });
      close();
    },
  }));
  return <PickList label="Find a host" picks={picks} />;
}

export function Filters({ byState }: { byState?: boolean }): ReactNode {
  const text = useQuery();
  const query = new URLSearchParams(text);
  const select = (label: string, name: string, choices: Choice[]): ReactNode => (
    <Select
      aria-label={label}
      value={query.get(name) ?? ""}
      choices={choices}
      onChange={(event) => changeQuery({ [name]: event.target.value })}
    />
  );
  return (
    <Row>
      {select("Severity", "severity", severityChoices)}
      {byState && select("State", "show", showChoices)}
      {select("Check", "check", useCheckChoices(query.get("check") ?? ""))}
      <Dropdown icon={<Server />} label={query.get("host") || (query.has("hostId") ? "One host" : "Any host")}>
        {(close) => <HostPicks close={close} />}
      </Dropdown>
      {openFilters(text).size > 0 && (
        <Button kind="quiet" onClick={() => changeQuery(NO_FILTERS)}>
          <X /> Clear the filters
        </Button>
      )}
    </Row>
  );
}
