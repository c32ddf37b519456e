import { limits, printable } from "@warpwatch/model";

/** The agent's log. A lasting condition is told once, however often it is met. */
export class Notices {
  private readonly standing = new Map<string, string>();

  constructor(private readonly write: (line: string) => void) {}

  say(text: string): void {
    // Some of the text comes from the hub, and ends up in a terminal.
    this.write(printable(text, limits.detailLength));
  }

  /** Says `text` unless the topic already stands for the same cause. */
  raise(topic: string, text: string, cause: string = text): void {
    if (this.standing.get(topic) !== cause) this.say(text);
    this.standing.set(topic, cause);
  }

  /** Ends a condition, saying `text` if it stood. */
  clear(topic: string, text?: string): void {
    if (this.standing.delete(topic) && text) this.say(text);
  }
}
