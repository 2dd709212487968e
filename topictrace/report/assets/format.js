// Numbers in words.

const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const largest = (numbers) => numbers.reduce((most, each) => Math.max(most, each), 0);
const number = (value) => NUMBERS.format(value);
const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
// For words that were hardly seen before, the exact figure means nothing.
const multiple = (rise) => (rise > 100 ? "over 100" : number(rise < 10 ? rise : Math.round(rise)));

function percent(part, whole, decimals = 1) {
  const [share, least] = [(100 * part) / (whole || 1), 1 / 10 ** decimals];
  if (share > 0 && share < least) return `under ${least}%`;
  return share > 100 - least && share < 100 ? `over ${100 - least}%` : `${number(Number(share.toFixed(decimals)))}%`;
}
