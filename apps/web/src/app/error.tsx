"use client";

import type { ReactNode } from "react";
import { Entrance } from "../access/entrance";
import { Failure } from "../shell/dead-ends";

export default function ErrorPage(): ReactNode {
  return (
    <Entrance title="Something went wrong">
      <Failure />
    </Entrance>
  );
}
