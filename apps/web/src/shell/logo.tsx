import Image from "next/image";
import type { ReactNode } from "react";
import styles from "./shell.module.css";

export function Logo(): ReactNode {
  return (
    <span className={styles.logo}>
      <Image src="/icon.svg" alt="" width={22} height={22} loading="eager" />
      <span>Warpwatch</span>
    </span>
  );
}
