import fc from "fast-check";
import { expect, test } from "vitest";
import { type Presence, placeGpu } from "./moves";

/** "A seen, B added" as events. Hosts with small letters are offline. */
const eventsOf = (text: string) =>
  text.split(", ").map((step) => {
    const [hostId = "", word] = step.split(" ");
    const kind = word === "lost" ? word : `gpu-${word}`;
    return { hostId, kind, isOnline: /[A-Z]/.test(hostId), movedFrom: null } as Presence;
  });

const shown = (events: Presence[]) =>
  placeGpu(events)
    .flatMap(({ movedFrom, hidden }, index) => {
      const { hostId, kind } = events[index];
      return hidden ? [] : movedFrom ? `${movedFrom} to ${hostId}` : `${hostId} ${kind.replace("gpu-", "")}`;
    })
    .join(", ");

test.each([
  ["gone, and later elsewhere", "A seen, A removed, B added", "A removed, A to B"],
  ["its old host starts last", "A seen, B added, A removed", "A to B"],
  ["out of a dead host into a new one", "a seen, B seen", "a to B"],
  ["unplugged while running", "A seen, A lost, B added, A removed", "A lost, A to B"],
  [
    "there and back, listed as lost in both",
    "A seen, A lost, B added, B lost, A seen",
    "A lost, A to B, B lost, B to A",
  ],
  ["lost and found", "A seen, A lost, A seen", "A lost"],
  ["out and in again", "A seen, A removed, A added", "A removed, A added"],
  ["one UUID in two virtual machines", "A seen, B seen, A lost, A seen", "A lost"],
  ["into a reimaged host", "a seen, B seen, B added", "a to B"],
])("%s", (_, events, expected) => {
  expect(shown(eventsOf(events))).toBe(expected);
});

test("a move stays one when the GPU returns to a host that was off throughout", () => {
  const events = eventsOf("A seen, B added, B removed, A seen");
  events[1].movedFrom = "A";
  expect(shown(events)).toBe("A to B, B removed, B to A");
});

test("any tour of hosts is one move for each step, and reading it again changes nothing", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.constantFrom(1, 2), fc.boolean()), { maxLength: 12 }), (steps) => {
      let at = 0;
      const tour = steps.map(([stride, isRemovalLate]) => {
        const from = "ABC"[at];
        at = (at + stride) % 3;
        const halves = [`${from} removed`, `${"ABC"[at]} added`];
        return { move: `${from} to ${"ABC"[at]}`, events: isRemovalLate ? halves.reverse() : halves };
      });
      const events = eventsOf(["A seen", ...tour.flatMap((step) => step.events)].join(", "));
      expect(shown(events).match(/. to ./g) ?? []).toEqual(tour.map(({ move }) => move));
      const placements = placeGpu(events);
      expect(placeGpu(events.map((event, index) => ({ ...event, ...placements[index] })))).toEqual(placements);
    }),
  );
});
