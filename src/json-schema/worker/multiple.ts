/** JSON numbers are decimal, so 19.99 is a multiple of 0.01, although in binary it is not. */
export function isMultiple(value: number, step: number): boolean {
  // A number that overflowed has lost its digits.
  if (!Number.isFinite(value) || !Number.isFinite(step)) return true;
  const [a, b] = [decimal(value), decimal(step)];
  const least = Math.min(a.exponent, b.exponent);
  const scaled = ({ digits, exponent }: typeof a) => digits * 10n ** BigInt(exponent - least);
  // The sender may have written 17 digits of a binary fraction, or more than a double holds.
  return scaled(a) % scaled(b) === 0n || Number.isInteger(value / step);
}

function decimal(number: number): { digits: bigint; exponent: number } {
  const [mantissa = "", power] = number.toExponential().split("e");
  const [whole = "", fraction = ""] = mantissa.split(".");
  return { digits: BigInt(whole + fraction), exponent: Number(power) - fraction.length };
}
