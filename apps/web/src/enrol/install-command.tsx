import { type CreatedEnrolmentToken, shellWord } from "@warpwatch/model";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { modelsOf } from "../fleet/model";
import { counted } from "../lib/format";
import { hostPath } from "../lib/paths";
import { formatMoment, secondsOf } from "../lib/time";
import { useOutlines } from "../live/hooks";
import { Segments } from "../ui/controls";
import { Copyable } from "../ui/copyable";
import { Muted, Row, Stack } from "../ui/layout";
import { Notice, Status } from "../ui/status";

const ways = [
  ["system", "With root"],
  ["user", "Without root"],
] as const;

const effects = {
  system: "Sets up a systemd service under its own user.",
  user: "Runs from your home folder, and may not see what other users run.",
};

export function InstallCommand({ token: created }: { token: CreatedEnrolmentToken }): ReactNode {
  const { token, install, expiresAt, maxUses } = created;
  const hosts = maxUses === null ? "any number of hosts" : counted(maxUses, "host");
  const [way, setWay] = useState<"system" | "user">("system");
  const command = way === "system" ? install.systemCommand : install.userCommand;
  return (
    <>
      {command === null ? (
        <p>Run this on a machine where Warpwatch is installed:</p>
      ) : (
        <Row>
          <Segments label="How to install" choices={ways} value={way} onChange={setWay} />
          <Muted>{effects[way]}</Muted>
        </Row>
      )}
      <Copyable
        text={command ?? `WARPWATCH_TOKEN=${shellWord(token)} warpwatch agent --hub ${shellWord(install.hubUrl)}`}
      />
      <p>
        <Muted>
          It holds a secret, and works for {hosts} until {formatMoment(secondsOf(expiresAt))}.
        </Muted>
      </p>
      {install.notes.map((note) => (
        <Notice key={note} tone="plain">
          {note}
        </Notice>
      ))}
    </>
  );
}

/** One token may enrol a whole cluster. */
const MOST_ARRIVALS = 10;

export function Arrivals({ tokenId, onLeave }: { tokenId: string; onLeave(): void }): ReactNode {
  const hosts = useOutlines().filter(({ enrolmentTokenId }) => enrolmentTokenId === tokenId);
  return (
    <div role="status" aria-label="Arrivals">
      <Stack>
        {hosts.length === 0 && <strong>Waiting for the host to connect…</strong>}
        {hosts.slice(0, MOST_ARRIVALS).map(({ id, name, gpus }) => (
          <Row key={id}>
            <Link href={hostPath(id)} onClick={onLeave}>
              <Status tone="good">{name} has joined</Status>
            </Link>
            <Muted>{modelsOf(gpus)}</Muted>
          </Row>
        ))}
        {hosts.length > MOST_ARRIVALS && <Muted>and {counted(hosts.length - MOST_ARRIVALS, "other host")}</Muted>}
      </Stack>
    </div>
  );
}
