import { atomicSaver, readObject } from "../files";
import type { Task } from "./task";

const VERSION = 1;

/** Where tasks, and results that the hub lacks, outlast the process. */
export interface TaskStore {
  load(): Task[];
  save(tasks: Task[]): Promise<void>;
}

const isWhole = (task: Partial<Task> | null): boolean =>
  typeof task?.order?.taskId === "string" && [task.gpus, task.pending, task.results].every(Array.isArray);

/** A file that cannot be read costs no more than its tasks, which the hub then reports as interrupted. */
export function taskFile(path: string): TaskStore {
  const save = atomicSaver(path);
  return {
    load() {
      try {
        const { fields, isIntact } = readObject(path);
        const { version, tasks } = fields;
        return isIntact && version === VERSION && Array.isArray(tasks) ? tasks.filter(isWhole) : [];
      } catch {
        return [];
      }
    },
    save: (tasks) => save({ version: VERSION, tasks }),
  };
}
