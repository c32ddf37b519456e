import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LONGEST_WAIT_SECONDS, type Stamp, Timeline } from "./timeline";

const EPOCH = 1_800_000_000;
const YEAR = 365 * 86_400;
const phases = fc.double({ min: 0, max: 0.999, noNaN: true });
const upTo = (max: number, min = 0) => fc.double({ min, max, noNaN: true });

/** A host whose true time is `EPOCH + elapsed`, and whose clocks and hub the test can disturb. */
function hostAt(phase: number) {
  const host = {
    timeline: new Timeline(phase),
    elapsed: 0,
    boot: { id: "boot-0", at: -50.3 },
    wallError: 0,
    hubError: 0,
    stamps: [] as Stamp[],
    now: () => ({
      bootId: host.boot.id,
      bootSeconds: host.elapsed - host.boot.at,
      wallSeconds: EPOCH + host.elapsed + host.wallError,
    }),
    tick(lateness = 0) {
      host.elapsed += Math.min(1, host.timeline.secondsUntilDue(host.now())) + 0.001 + lateness;
      const stamp = host.timeline.take(host.now());
      if (stamp) host.stamps.push(stamp);
    },
    run(seconds: number) {
      for (const end = host.elapsed + seconds; host.elapsed < end; ) host.tick();
    },
    ask(there = 0, back = 0) {
      const askedAt = host.now().bootSeconds;
      const hubSeconds = EPOCH + host.elapsed + there + host.hubError;
      host.elapsed += there + back;
      host.timeline.synchronise({ askedAt, hubSeconds, answered: host.now() });
    },
    restart() {
      host.timeline = new Timeline(phase, JSON.parse(JSON.stringify(host.timeline.state)));
    },
    reboot(downSeconds: number) {
      host.elapsed += downSeconds;
      host.boot = { id: `${host.boot.id}+`, at: host.elapsed - 5 };
      host.restart();
    },
    seconds: () => host.stamps.map((stamp) => stamp.second + host.timeline.shiftOf(stamp)),
  };
  return host;
}

const steps = (seconds: number[]) => seconds.slice(1).map((second, index) => second - (seconds[index] ?? 0));

describe("Timeline", () => {
  test("late timers, small corrections, restarts and a stepped host clock neither repeat nor skip a second", () => {
    const disturbance = fc.record({
      lateness: upTo(0.3),
      correction: fc.option(upTo(0.1, -0.1)),
      wallError: fc.constantFrom(0, YEAR, -YEAR, 0.5),
      restart: fc.boolean(),
    });
    fc.assert(
      fc.property(phases, fc.array(disturbance, { minLength: 2, maxLength: 80 }), (phase, disturbances) => {
        const host = hostAt(phase);
        host.tick();
        host.ask();
        for (const { lateness, correction, wallError, restart } of disturbances) {
          host.wallError = wallError;
          host.hubError += correction ?? 0;
          if (correction !== null) host.ask();
          if (restart) host.restart();
          host.tick(lateness);
        }
        expect(new Set(steps(host.seconds()))).toEqual(new Set([1]));
        expect(Math.abs((host.seconds().at(-1) ?? 0) - (EPOCH + host.elapsed + host.hubError))).toBeLessThan(2.5);
      }),
    );
  });

  test("samples stay in order and keep their second across boots with any wall clock", () => {
    const boot = fc.record({
      downSeconds: upTo(500, 5),
      wallError: fc.oneof(upTo(300, -300), fc.constantFrom(YEAR, -EPOCH)),
      before: fc.integer({ min: 1, max: 90 }),
      connects: fc.boolean(),
    });
    fc.assert(
      fc.property(phases, fc.array(boot, { maxLength: 6 }), (phase, boots) => {
        const host = hostAt(phase);
        let sent: number[] = [];
        for (const { downSeconds, wallError, before, connects } of [...boots, { ...fine, connects: true }]) {
          host.reboot(downSeconds);
          host.wallError = wallError;
          host.run(before);
          if (!connects) continue;
          host.ask(0.01, 0.02);
          host.run(3);
          expect(host.seconds().slice(0, sent.length)).toEqual(sent);
          sent = host.seconds();
        }
        expect(Math.min(...steps(sent))).toBeGreaterThan(0);
        expect(sent.at(-1)).toBeLessThanOrEqual(EPOCH + host.elapsed);
      }),
    );
  });
  const fine = { downSeconds: 30, wallError: 0, before: 2 };

  test("a boot that never connected goes by its last wall time", () => {
    const host = hostAt(0);
    host.wallError = -EPOCH;
    host.run(5);
    host.wallError = -1000;
    host.run(5);
    const lastWall = host.now().wallSeconds;
    const count = host.stamps.length;
    host.reboot(600);
    host.ask();
    expect(host.seconds()[count - 1]).toBe(Math.round(lastWall));
    expect(new Set(steps(host.seconds()))).toEqual(new Set([1]));
  });

  test("a hub's clock that steps is followed, after a wait only when that keeps the order and is short", () => {
    const step = fc.oneof(upTo(200, -200), fc.constantFrom(YEAR, -YEAR));
    fc.assert(
      fc.property(phases, fc.array(step, { maxLength: 5 }), (phase, errors) => {
        const host = hostAt(phase);
        host.ask();
        host.run(3);
        for (const error of [...errors, 0]) {
          const back = host.hubError - error;
          const from = host.stamps.length - 1;
          host.hubError = error;
          host.ask();
          host.run(LONGEST_WAIT_SECONDS + 3);
          expect(EPOCH + host.elapsed + error - (host.seconds().at(-1) ?? 0)).toSatisfy((age) => age >= 0 && age < 2.1);
          if (back < LONGEST_WAIT_SECONDS - 1)
            expect(Math.min(...steps(host.seconds().slice(from)))).toBeGreaterThan(0);
        }
      }),
    );
  });

  test("a slow answer leaves a good offset alone", () => {
    const host = hostAt(0.5);
    host.ask();
    const { clock } = host.timeline.state;
    host.ask(0.1, 9);
    host.ask(9, 0.1);
    expect(host.timeline.state.clock).toEqual(clock);
  });

  test("samples taken since the state was saved are recalled, and older ones change nothing", () => {
    const host = hostAt(0.25);
    host.run(3);
    const saved = JSON.stringify(host.timeline.state);
    host.run(3);
    host.ask();
    host.run(3);
    const recalled = new Timeline(0.25, JSON.parse(saved));
    for (const stamp of host.stamps) recalled.recall(stamp);
    expect(recalled.take(host.now())).toBeNull();
    expect(recalled.state.clock).toEqual(host.timeline.state.clock);
    for (const stamp of host.stamps.slice(0, -1)) recalled.recall(stamp);
    expect(recalled.state.lastSecond).toBe(host.timeline.state.lastSecond);
  });
});
