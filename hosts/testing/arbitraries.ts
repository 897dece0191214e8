export type { Check, Sample } from './conformance/checks.js';
export { assertConforms, type ConformanceOptions, conformanceChecks } from './conformance/suite.js';
export { arbitraryConversation, arbitraryDamage, arbitraryRun } from './generate/runs.js';
