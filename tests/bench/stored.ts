import { type Block, decodeBlock } from "@warpwatch/model";
import pg from "pg";

const SERIES_AT_ONCE = 64;

export interface StoredSeries {
  hostName: string;
  /** Empty for the host's own metrics. */
  gpuId: string;
  blocks: Block[];
}

/** Every series with its blocks from one minute up to another, oldest first, straight from the tables. */
export async function* storedSeries(url: string, from: number, to: number): AsyncGenerator<StoredSeries> {
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  try {
    const { rows: all } = await client.query(
      "SELECT series.id, hosts.name, gpu_id FROM series JOIN hosts ON hosts.id = host_id ORDER BY series.id",
    );
    while (all.length > 0) {
      const some = all.splice(0, SERIES_AT_ONCE);
      const { rows } = await client.query(
        `SELECT series_id, data FROM telemetry.seconds
         WHERE series_id BETWEEN $1 AND $2 AND minute >= $3 AND minute < $4 ORDER BY series_id, minute`,
        [some[0].id, some.at(-1).id, from, to],
      );
      for (const { id, name, gpu_id } of some) {
        const blocks = rows.filter(({ series_id }) => series_id === id).map(({ data }) => decodeBlock(data));
        yield { hostName: name, gpuId: gpu_id, blocks };
      }
    }
  } finally {
    await client.end();
  }
}
