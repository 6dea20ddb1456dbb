const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });

export const figure = (value: number): string => NUMBERS.format(value);

export const counted = (count: number, noun: string): string => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

export function lasting(milliseconds: number): string {
  if (milliseconds < 999.5) return `${figure(milliseconds >= 10 ? Math.round(milliseconds) : milliseconds)} ms`;
  if (milliseconds < 120_000) return `${figure(milliseconds / 1000)} s`;
  return milliseconds < 7_200_000 ? `${figure(milliseconds / 60_000)} min` : `${figure(milliseconds / 3_600_000)} h`;
}

export function utc(seconds: number): string {
  const date = new Date(seconds * 1000);
  return Number.isNaN(date.getTime()) ? "" : `${date.toISOString().slice(0, 19).replace("T", " ")} UTC`;
}
