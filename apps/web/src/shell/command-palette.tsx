import { Command } from "cmdk";
import { Search } from "lucide-react";
import { useRouter } from "next/navigation";
import { Dialog } from "radix-ui";
import { type ReactNode, useEffect, useState } from "react";
import { useVisitor } from "../access/visitor";
import { alertPages } from "../alerts/tabs";
import { useAddHost } from "../enrol/add-host";
import { hostText, matchesGpu, matchesWords, wordsOf } from "../fleet/filter";
import { modelsOf } from "../fleet/model";
import { gpuTitle, shortModel } from "../lib/format";
import { gpuPath, hostPath } from "../lib/paths";
import { themeLabels, themes } from "../lib/theme";
import { setTheme } from "../lib/use-theme";
import { useConnection, useOutlines } from "../live/hooks";
import { sectionsFor } from "../settings/sections";
import { Button } from "../ui/controls";
import { Muted, Unseen } from "../ui/layout";
import overlay from "../ui/overlay.module.css";
import styles from "./command-palette.module.css";
import shell from "./shell.module.css";

const MOST_PER_GROUP = 8;

interface Entry {
  id?: string;
  name: string;
  detail?: string;
  run(): void;
}

function useEntries(search: string): Record<string, Entry[]> {
  const router = useRouter();
  const connection = useConnection();
  const addHost = useAddHost();
  const { role } = useVisitor().identity;
  const outlines = useOutlines();
  const words = wordsOf(search);
  const open = (path: string) => (): void => router.push(path);
  const named = (entries: Entry[]): Entry[] => entries.filter(({ name }) => matchesWords(name, words));

  const hosts = outlines
    .filter((host) => matchesWords(hostText(host), words))
    .slice(0, MOST_PER_GROUP)
    .map(({ id, name, gpus }) => ({ id, name, detail: modelsOf(gpus), run: open(hostPath(id)) }));
  const gpus = (words.length === 0 ? [] : outlines)
    .flatMap((host) => host.gpus.map((gpu) => ({ gpu, name: `${host.name} ${gpuTitle(gpu)}` })))
    .filter(({ gpu, name }) => matchesGpu(name, gpu, words))
    .slice(0, MOST_PER_GROUP)
    .map(({ gpu, name }) => {
      const detail = [shortModel(gpu.name), ...gpu.users].join(" · ");
      return { id: name + gpu.id, name, detail, run: open(gpuPath(gpu.id)) };
    });
  return {
    Pages: named([
      { name: "Fleet", run: open("/") },
      { name: "Free GPUs", run: open("/?state=free") },
      { name: "Find a free GPU", run: open("/free") },
      { name: "Problems", run: open("/?state=problem") },
      ...alertPages.map(({ title, path }) => ({ name: title, run: open(path) })),
      { name: "Runs", run: open("/runs") },
      { name: "Schedules of runs", run: open("/runs?tab=schedules") },
      { name: "Ranking of GPUs", run: open("/runs?tab=ranking") },
      { name: "Usage", run: open("/usage") },
      { name: "Jobs", run: open("/jobs") },
      { name: "Inventory", run: open("/inventory") },
      { name: "Changes in the fleet", run: open("/inventory?tab=changes") },
      { name: "Compare GPUs", run: open("/compare") },
      { name: "API reference", run: open("/reference") },
      { name: "Wall display", run: open("/wall") },
    ]),
    Hosts: hosts,
    GPUs: gpus,
    Actions: named([
      ...(addHost ? [{ name: "Add a host", run: addHost }] : []),
      { name: "Pause updates", run: () => connection.setPaused(true) },
      ...themes.map((theme) => ({ name: `${themeLabels[theme]} theme`, run: () => setTheme(theme) })),
    ]),
    Settings: named(sectionsFor(role).map(({ name, path }) => ({ name: `Settings: ${name}`, run: open(path) }))),
  };
}

function Commands({ close }: { close(): void }): ReactNode {
  const [search, setSearch] = useState("");
  const groups = Object.entries(useEntries(search)).filter(([, entries]) => entries.length > 0);
  return (
    <Command label="Go to a host, GPU or page" shouldFilter={false} vimBindings={false} loop>
      <Command.Input
        className={styles.input}
        placeholder="Go to a host, GPU or page…"
        value={search}
        onValueChange={setSearch}
      />
      <Command.List className={styles.list}>
        <Command.Empty>Nothing matches. Try a host's name, a model, a user or a GPU's id.</Command.Empty>
        {groups.map(([heading, entries]) => (
          <Command.Group key={heading} heading={heading}>
            {entries.map(({ name, id = name, detail, run }) => (
              <Command.Item
                key={id}
                value={id}
                className={overlay.item}
                onSelect={() => {
                  close();
                  run();
                }}
              >
                {name} <Muted>{detail}</Muted>
              </Command.Item>
            ))}
          </Command.Group>
        ))}
      </Command.List>
    </Command>
  );
}

export function CommandPalette(): ReactNode {
  const [open, setOpen] = useState(false);
  useEffect(() => {
    function toggle(event: KeyboardEvent): void {
      if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      setOpen((wasOpen) => !wasOpen);
    }
    document.addEventListener("keydown", toggle);
    return () => document.removeEventListener("keydown", toggle);
  }, []);
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger asChild>
        <Button kind="quiet" aria-label="Go to Ctrl K" aria-keyshortcuts="Control+K">
          <Search />
          <span className={shell.wide}>Go to</span> <kbd className={shell.keys}>Ctrl K</kbd>
        </Button>
      </Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className={overlay.backdrop} />
        <Dialog.Content className={overlay.window} aria-describedby={undefined}>
          <Dialog.Title>
            <Unseen>Go to</Unseen>
          </Dialog.Title>
          <Commands close={() => setOpen(false)} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
