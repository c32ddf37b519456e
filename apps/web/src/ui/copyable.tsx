"use client";

import { Check, Copy } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Button } from "./controls";
import styles from "./copyable.module.css";

async function copy(element: HTMLElement): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(element.textContent);
    return true;
  } catch {
    // Browsers offer the clipboard API only on https and localhost.
    getSelection()?.selectAllChildren(element);
    return document.execCommand("copy");
  }
}

export function Copyable({ text }: { text: string }): ReactNode {
  const code = useRef<HTMLElement>(null);
  const [attempt, setAttempt] = useState<{ text: string; copied: boolean } | null>(null);
  const copied = attempt?.text === text ? attempt.copied : null;
  return (
    <div className={styles.box}>
      <code ref={code}>{text}</code>
      <Button
        aria-live="polite"
        onClick={async () => code.current && setAttempt({ text, copied: await copy(code.current) })}
      >
        {copied ? <Check /> : <Copy />}
        {copied === null ? "Copy" : copied ? "Copied" : "Press Ctrl+C"}
      </Button>
    </div>
  );
}
