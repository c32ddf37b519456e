import { arrivalKinds } from "@warpwatch/model";
import type { Store } from "@warpwatch/store";

/** A GPU's time in one host. An end that is left out is open. */
export interface Stay {
  hostId: string;
  from?: Date;
  to?: Date;
}

/** Where a GPU has been. `home` stands in for an arrival that has yet to be uploaded, or has expired. */
export async function staysOf({ prisma }: Store, gpuId: string, home: string | undefined): Promise<Stay[]> {
  const events = await prisma.event.findMany({
    where: { gpuId, kind: { in: [...arrivalKinds, "gpu-removed"] } },
    orderBy: [{ at: "asc" }, { sequence: "asc" }],
  });
  const stays: Stay[] = [];
  const openIn = (hostId: string | null): Stay | undefined => stays.find((stay) => stay.hostId === hostId && !stay.to);
  const hasBeenIn = (hostId: string): boolean => stays.some((stay) => stay.hostId === hostId);
  for (const { hostId, kind, at, movedFrom } of events) {
    const isRemoval = kind === "gpu-removed";
    // Nothing says since when a GPU has been in the host that first saw it.
    const isOriginal = kind !== "gpu-added" && !movedFrom && !hasBeenIn(hostId);
    if (isOriginal) stays.push({ hostId });
    else if (!isRemoval && !openIn(hostId)) stays.push({ hostId, from: at });
    const left = openIn(isRemoval ? hostId : movedFrom);
    if (left) left.to = at;
  }
  return home && stays.length === 0 ? [{ hostId: home }] : stays;
}
