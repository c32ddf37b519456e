import { expect, test } from "vitest";
import { healthyHost } from "../../../tests/support/hosts";
import { until } from "../../../tests/support/wait";
import { DriverSurvey } from "./driver-survey";

class CountingSurvey extends DriverSurvey<number | null> {
  amend = (facts) => facts;
  find = async ({ gpus }) => gpus.length;
}

test("a survey that GPUs overtook is not finished until it has seen them", async () => {
  const gate = { isWaiting: () => false, whyLeftAlone: () => null };
  const survey = new CountingSurvey(null, { gate, childSeconds: 1 });
  const { facts, status } = healthyHost();
  survey.advance({ now: 0, facts: { ...facts, gpus: [] }, status: { ...status, gpus: [] } });
  survey.advance({ now: 1, facts, status });
  await until("the survey to finish", () => !survey.isWaiting());
  expect(survey.findings).toBe(facts.gpus.length);
});
