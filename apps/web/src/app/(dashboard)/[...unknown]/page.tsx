import { notFound } from "next/navigation";

/** Keeps the navigation, and the demo's label, around "not found". */
export default function UnknownPage(): never {
  notFound();
}
