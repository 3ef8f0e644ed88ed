// Numbers, times and names as people read them.

import { MIN_LETTERED_SIZE } from "./declared.js";

const LOCALE = "en";
const BYTE_UNITS = ["bytes", "kB", "MB", "GB", "TB"];

export const number = (value) => value.toLocaleString(LOCALE);
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const square = (size) => `${size}×${size}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const spaced = (code) => capital(code.replaceAll("_", " "));
export const playerOf = (move) => (move % 2 ? "X" : "O");
export const sideOf = (move) => (move % 2 ? "Altair" : "Ezio");

/** A field with its rules. */
export const fieldName = ({ size, k, variant }) =>
  [square(size), k !== size && `${k} in a line`, variant !== "freestyle" && variant]
    .filter(Boolean)
    .join(", ");

/** Large fields go by coordinates, from a1 at the top left, and small ones by sector. */
export const hasCoordinates = (size) => size >= MIN_LETTERED_SIZE;
export const letter = (col) => String.fromCharCode(97 + col);
export const shortPlace = (sector, size) =>
  hasCoordinates(size) ? `${letter((sector - 1) % size)}${Math.ceil(sector / size)}` : String(sector);
export const spelled = (moves, size) => moves.map((sector) => shortPlace(sector, size)).join(" ");
export const place = (sector, size) =>
  hasCoordinates(size) ? `${shortPlace(sector, size)} (sector ${sector})` : `sector ${sector}`;

/** Rounded as the command line rounds: the exact value, and a half to the even digit. */
export const fixed = (value, digits = 0) =>
  new Intl.NumberFormat(LOCALE, {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    roundingMode: "halfEven",
    signDisplay: "negative",
    useGrouping: false,
  }).format(value.toFixed(60));

/** Never 0% for a few, nor 100% for nearly all. */
export function percent(share) {
  const whole = Number(fixed(share * 100));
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

/** A name of nothing but spaces would make a link that cannot be seen. */
export const jobName = ({ name }) => (/[^\p{Z}\p{C}]/u.test(name) ? name : "Unnamed");

export const isHalted = (job) => ["failed", "cancelled"].includes(job.state);
export const isFruitless = (job) => job.state === "done" && !job.verdicts && !job.moves && !job.skipped_games;
export const isActive = (job) => ["receiving", "queued", "running"].includes(job.state);
