import type { RunResult } from "@warpwatch/model";
import type { ReactNode } from "react";
import { probeTitle } from "../runs/words";
import { Fold, Folds } from "../ui/fold";
import { Muted } from "../ui/layout";
import { headlineOf } from "./figures";
import { Caveats, HealthBadge, ResultDetail } from "./result-detail";

interface ResultFoldsProps {
  results: RunResult[];
  /** Says whose result it is, where the card does not. */
  subjectOf?(result: RunResult): string;
  /** Shown under an opened result. */
  linksOf?(result: RunResult): ReactNode;
}

export function ResultFolds({ results, subjectOf, linksOf }: ResultFoldsProps): ReactNode {
  return (
    <Folds>
      {results.map((result) => (
        <Fold
          key={result.id}
          startsOpen={results.length === 1}
          summary={
            <>
              <HealthBadge result={result} />
              <strong>{[subjectOf?.(result), probeTitle(result.probe)].filter(Boolean).join(" · ")}</strong>
              <Caveats of={result} />
              <Muted>{result.assessment?.summary ?? result.reason}</Muted>
            </>
          }
          aside={headlineOf(result)}
        >
          <ResultDetail result={result} />
          {linksOf?.(result)}
        </Fold>
      ))}
    </Folds>
  );
}
