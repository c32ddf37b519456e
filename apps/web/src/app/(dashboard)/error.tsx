"use client";

import type { ReactNode } from "react";
import { Failure } from "../../shell/dead-ends";
import { Empty, Title } from "../../ui/layout";

export default function DashboardError(): ReactNode {
  return (
    <Empty title="Something went wrong">
      <Title>Something went wrong</Title>
      <Failure />
    </Empty>
  );
}
