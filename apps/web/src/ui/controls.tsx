import { ChevronDown } from "lucide-react";
import Link from "next/link";
import { ToggleGroup } from "radix-ui";
import type { ComponentProps, ReactNode } from "react";
import styles from "./controls.module.css";

export type Choice<Value extends string = string> = readonly [value: Value, label: string];

type ButtonProps = ComponentProps<"button"> & { kind?: "primary" | "quiet" };

export function Button({ kind, ...props }: ButtonProps): ReactNode {
  return <button type="button" className={styles.button} data-kind={kind} {...props} />;
}

export function IconButton({ label, ...props }: ButtonProps & { label: string }): ReactNode {
  return <Button kind="quiet" aria-label={label} title={label} {...props} />;
}

export function LinkButton(props: ComponentProps<typeof Link>): ReactNode {
  return <Link className={styles.button} {...props} />;
}

export function DownloadButton(props: ComponentProps<"a">): ReactNode {
  return <a className={styles.button} download {...props} />;
}

/** A link among text, where nothing else shows that it is one. */
export function TextLink(props: ComponentProps<typeof Link>): ReactNode {
  return <Link className={styles.link} prefetch={false} {...props} />;
}

export function Input(props: ComponentProps<"input">): ReactNode {
  return <input className={styles.input} {...props} />;
}

export function TextArea(props: ComponentProps<"textarea">): ReactNode {
  return <textarea className={styles.input} spellCheck={false} {...props} />;
}

export function Select({ choices, ...props }: ComponentProps<"select"> & { choices: readonly Choice[] }): ReactNode {
  return (
    <span className={styles.select}>
      <select className={styles.input} {...props}>
        {choices.map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown />
    </span>
  );
}

interface SegmentsProps<Value extends string> {
  label: string;
  choices: readonly Choice<Value>[];
  value: Value | null;
  onChange(value: NoInfer<Value>): void;
}

export function Segments<Value extends string>({ label, choices, value, onChange }: SegmentsProps<Value>): ReactNode {
  return (
    <ToggleGroup.Root
      type="single"
      className={styles.segments}
      aria-label={label}
      value={value ?? ""}
      onValueChange={(chosen) => chosen && onChange(chosen as Value)}
    >
      {choices.map(([choice, text]) => (
        <ToggleGroup.Item key={choice} value={choice}>
          {text}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
