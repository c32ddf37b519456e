import type { ReactNode } from "react";
import type { ApiError } from "../lib/api";
import { Loading } from "./layout";
import { Notice } from "./status";

interface FetchedProps<Data> {
  answer: { data: Data | undefined; error: ApiError | undefined };
  children(data: Data): ReactNode;
}

/** What was fetched, under the error of the latest attempt if it failed. */
export function Fetched<Data>({ answer: { data, error }, children }: FetchedProps<Data>): ReactNode {
  return (
    <>
      {error && <Notice tone="fault">{error.message}</Notice>}
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}
