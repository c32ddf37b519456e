import { type BitReader, type BitWriter, CodecError } from "./bits";
import type { Places } from "./integers";

/** The seconds of a minute, or the minutes of an hour. */
export const allPlaces: Places = Array.from({ length: 60 }, (_, place) => place);

/** Metrics are usually missing at the same times, so a mask is written only when it differs from `usual`. */
export function writePlaces(out: BitWriter, places: Places, usual: Places): void {
  const isUsual = places === usual || (places.length === usual.length && places.every((at, i) => at === usual[i]));
  out.flag(isUsual);
  if (!isUsual) for (const place of allPlaces) out.flag(places.includes(place));
}

export function readPlaces(input: BitReader, usual: Places): Places {
  const places = input.flag() ? usual : allPlaces.filter(() => input.flag());
  if (places.length === 0) throw new CodecError("a metric has no values");
  return places;
}
