// The canary: one real, paid job, to notice when the API no longer matches the mocks.
import { FAMILIES } from "../src/systems/tuning-loop";
import { loop, repository } from "./testing/tuning-loop";

const { RUN_LIVE_TESTS, OPENAI_API_KEY, OPENAI_BASE_URL } = process.env;
const DEADLINE_SECONDS = 600;

(RUN_LIVE_TESTS === "1" && OPENAI_API_KEY ? test : test.skip)(
  "the real planner gives a directive",
  async () => {
    const args = ["plan", "--json", "--deadline", `${DEADLINE_SECONDS}`];
    const result = await loop(repository().root, args, { OPENAI_API_KEY, OPENAI_BASE_URL });
    expect(result).toMatchObject({ status: 0 });
    const { family, job } = JSON.parse(result.stdout);
    expect(FAMILIES).toContain(family);
    expect(job).toMatch(/^resp_/);
  },
  2 * DEADLINE_SECONDS * 1000,
);
