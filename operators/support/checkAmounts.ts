/** Refuses an option that is negative or not a number, which would otherwise switch a guard off without a word. */
export function checkAmounts(operator: string, amounts: Record<string, number>): void {
  for (const [name, amount] of Object.entries(amounts)) {
    if (typeof amount !== 'number' || !(amount >= 0)) {
      throw new RangeError(`${operator}: "${name}" must be a number, zero or more.`);
    }
  }
}
