// Numbers, times and names as people read them.

const LOCALE = "en";
const BYTE_UNITS = ["bytes", "kB", "MB", "GB", "TB"];

export const VERDICTS = ["Altair", "Ezio", "Stale", "Unfinished"];

export const number = (value) => value.toLocaleString(LOCALE);
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const field = (size) => `${size}×${size}`;
export const fieldAndRun = ({ size, k }) => (k === size ? field(size) : `${field(size)}, ${k} in a line`);
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const spaced = (code) => capital(code.replaceAll("_", " "));

/** Never 0% for a few, nor 100% for nearly all. */
export function percent(share) {
  const whole = Math.round(share * 100);
  if (whole === 0 && share > 0) return "<1%";
  return whole === 100 && share < 1 ? ">99%" : `${whole}%`;
}

export function bytes(count) {
  const power = Math.min(Math.floor(Math.log10(count || 1) / 3), BYTE_UNITS.length - 1);
  return `${Number((count / 1000 ** power).toPrecision(3))} ${BYTE_UNITS[power]}`;
}

export function duration(seconds) {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

export const moment = (time) =>
  new Date(time)
    .toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })
    .replace(/\s/g, "\u00a0");

export const isActive = (job) => ["receiving", "queued", "running"].includes(job.state);
