import type { IncomingMessage } from "node:http";
import { expect, test } from "vitest";
import { FrontDoor } from "./front-door";

const proxied = (origin?: string) =>
  ({
    socket: { remoteAddress: "127.0.0.1" },
    headers: {
      origin,
      host: "127.0.0.1:4680",
      "x-forwarded-for": "claimed-by-the-client, 192.0.2.7",
      "x-forwarded-host": "gpus.example.org",
      "x-forwarded-proto": "https",
    },
  }) as unknown as IncomingMessage;

test("a trusted proxy's headers give the client, the origin and the scheme", () => {
  const door = new FrontDoor({ trustProxy: true });
  expect(door.clientAddress(proxied())).toBe("192.0.2.7");
  expect(door.hubUrl(proxied())).toBe("https://gpus.example.org");
  expect(door.isSecure(proxied())).toBe(true);
  expect(door.originProblem(proxied("https://gpus.example.org"))).toBeNull();
  expect(door.originProblem(proxied("http://gpus.example.org"))).toMatch(/other origins/);
});

test("without --trust-proxy they count for nothing, and --public-url names the origin", () => {
  const door = new FrontDoor({});
  expect(door.clientAddress(proxied())).toBe("127.0.0.1");
  expect(door.hubUrl(proxied())).toBe("http://127.0.0.1:4680");
  expect(door.originProblem(proxied("https://gpus.example.org"))).toMatch(/--public-url/);
  const named = new FrontDoor({ publicUrl: "https://gpus.example.org" });
  expect(named.originProblem(proxied("https://gpus.example.org"))).toBeNull();
  expect(named.hubUrl(proxied())).toBe("https://gpus.example.org");
});
