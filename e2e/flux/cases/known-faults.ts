/** Where Headway is known to be wrong. Each case ends with the right answer, and none is counted as passed. */
import type { Case } from '../support/case';

export const KNOWN_FAULT_CASES: Case[] = [];
