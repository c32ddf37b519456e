import { formatFilter, type GpuModel } from "@warpwatch/model";
import { Check, Minus, X } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { formatNumber, gpuTitle, shortModel } from "../lib/format";
import { gpuPath, inventoryPath } from "../lib/paths";
import { IconButton, TextLink } from "../ui/controls";
import { Muted, Reported, Unseen } from "../ui/layout";
import { Term } from "../ui/term";
import styles from "./compare.module.css";
import { type ComparedGroup, countOf, NOT_APPLICABLE, type Side } from "./comparison";

const keyOf = ({ gpu, capability }: Side): string => (gpu ? gpu.id : capability.version);

function SideHeading({ side, onRemove }: { side: Side; onRemove(): void }): ReactNode {
  const { gpu, capability } = side;
  const name = gpu ? shortModel(gpu.name) : capability.version;
  return (
    <div className={styles.side}>
      <div>
        <strong>
          {gpu ? (
            <Link href={gpuPath(gpu.id)} prefetch={false}>
              {name}
            </Link>
          ) : (
            name
          )}
        </strong>
        <p>{gpu ? `${gpu.hostName} ${gpuTitle(gpu)}` : capability.architecture}</p>
      </div>
      <IconButton label={`Remove ${name}`} onClick={onRemove}>
        <X />
      </IconButton>
    </div>
  );
}

function FleetCount({ count, column, value }: { count: number; column: string; value: string }): ReactNode {
  if (count === 0) return <Muted>none</Muted>;
  const path = inventoryPath(formatFilter([{ column, operator: "=", value }]));
  return <TextLink href={path}>{`${formatNumber(count)} in the fleet`}</TextLink>;
}

function Value({ cell }: { cell: string | null }): ReactNode {
  if (cell === NOT_APPLICABLE) {
    return (
      <Muted>
        <span title={cell}>·</span>
        <Unseen>{cell}</Unseen>
      </Muted>
    );
  }
  if (cell !== "yes" && cell !== "no") return <Reported>{cell}</Reported>;
  return (
    <span className={styles.answer} data-answer={cell}>
      {cell === "yes" ? <Check /> : <Minus />} {cell}
    </span>
  );
}

function FleetRows({ sides, models }: { sides: Side[]; models: GpuModel[] }): ReactNode {
  function ofModel({ gpu }: Side): ReactNode {
    if (!gpu) return <Value cell={NOT_APPLICABLE} />;
    return <FleetCount count={countOf(models, "name", gpu.name)} column="gpuName" value={gpu.name} />;
  }
  function ofCapability({ gpu, capability }: Side): ReactNode {
    const version = gpu ? gpu.computeCapability : capability.version;
    if (!version) return <Value cell={gpu?.vendor === "nvidia" ? null : NOT_APPLICABLE} />;
    return (
      <>
        {gpu && `${version} · `}
        <FleetCount count={countOf(models, "computeCapability", version)} column="computeCapability" value={version} />
      </>
    );
  }
  const hasGpus = sides.some(({ gpu }) => gpu);
  const rows = hasGpus ? { "This model": ofModel, "Compute capability": ofCapability } : { "Your GPUs": ofCapability };
  return Object.entries(rows).map(([label, cell]) => (
    <tr key={label}>
      <th scope="row">{label}</th>
      {sides.map((side) => (
        <td key={keyOf(side)}>{cell(side)}</td>
      ))}
    </tr>
  ));
}

interface CompareTableProps {
  sides: Side[];
  groups: ComparedGroup[];
  models: GpuModel[];
  onRemove(key: string): void;
}

export function CompareTable({ sides, groups, models, onRemove }: CompareTableProps): ReactNode {
  const keys = sides.map(keyOf);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll the table.
    <section className={styles.scroller} tabIndex={0} aria-label="Comparison">
      <table className={styles.table}>
        <thead>
          <tr>
            <th scope="col">
              <Unseen>Feature</Unseen>
            </th>
            {sides.map((side) => (
              <th key={keyOf(side)} scope="col">
                <SideHeading side={side} onRemove={() => onRemove(keyOf(side))} />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          <FleetRows sides={sides} models={models} />
        </tbody>
        {groups.map(({ name, rows }) => (
          <tbody key={name}>
            <tr className={styles.group}>
              <th scope="rowgroup">{name}</th>
              <td colSpan={sides.length} />
            </tr>
            {rows.map(({ key, label, means, cells, differs }) => (
              <tr key={key}>
                <th scope="row">{means ? <Term means={means}>{label}</Term> : label}</th>
                {cells.map((cell, at) => (
                  <td key={keys[at]} data-differs={differs[at]}>
                    <Value cell={cell} />
                    {differs[at] && <Unseen> (differs)</Unseen>}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        ))}
      </table>
    </section>
  );
}
