/** In milliseconds. A timer that is set for longer fires at once. */
export const longestDelay = 2 ** 31 - 1;
