import { arbitraryConversation } from '../../hosts/testing/arbitraries.js';

export const conversation = arbitraryConversation();

/** Set `AGENT_RX_SEED`, and `AGENT_RX_RUNS` as a multiplier, to search further. */
export const search = {
  seed: Number(process.env.AGENT_RX_SEED ?? 20270102),
  effort: Number(process.env.AGENT_RX_RUNS ?? 1),
};

export const seeded = (numRuns) => ({
  seed: search.seed,
  includeErrorInReport: true,
  numRuns: Math.ceil(numRuns * search.effort),
});
