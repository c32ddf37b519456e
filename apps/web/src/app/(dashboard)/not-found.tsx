import type { ReactNode } from "react";
import { NotFound } from "../../shell/dead-ends";

export default function NotFoundPage(): ReactNode {
  return <NotFound what="page" />;
}
