import { Pause, Play } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { formatAge } from "../lib/time";
import type { LiveState } from "../live/connection";
import { useConnection, useLive } from "../live/hooks";
import { IconButton } from "../ui/controls";
import styles from "./shell.module.css";

function wordFor({ link, paused }: LiveState): "Disconnected" | "Paused" | "Live" | "Connecting" {
  if (link === "disconnected") return "Disconnected";
  if (paused) return "Paused";
  return link === "connected" ? "Live" : "Connecting";
}

export function LiveStatus(): ReactNode {
  const connection = useConnection();
  const word = useLive(wordFor);
  const paused = useLive((state) => state.paused);
  return (
    <>
      <span role="status" aria-label="Connection" className={styles.link} data-state={word}>
        {word}
      </span>
      <IconButton label={paused ? "Resume updates" : "Pause updates"} onClick={() => connection.setPaused(!paused)}>
        {paused ? <Play /> : <Pause />}
      </IconButton>
    </>
  );
}

function AgeOfValues(): ReactNode {
  const updatedAt = useLive((state) => state.updatedAt);
  const [clock, setClock] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setClock(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return `These values are from ${formatAge((clock - updatedAt) / 1000)}.`;
}

export function InterruptionBanner(): ReactNode {
  const word = useLive(wordFor);
  const reason = useLive((state) => state.reason);
  const lost = word === "Disconnected";
  if (!lost && word !== "Paused") return null;
  return (
    <p className={styles.interrupted} data-lost={lost}>
      <strong>{lost ? (reason ?? "No connection to the hub; trying again.") : "Updates are paused."}</strong>{" "}
      <AgeOfValues />
    </p>
  );
}
