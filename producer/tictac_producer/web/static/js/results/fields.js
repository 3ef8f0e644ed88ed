// A field here is a size with its k and variant. Games on different ones are never counted together.

import { amend } from "../address.js";
import { SIZES, VARIANTS } from "../declared.js";
import { Select } from "../parts/controls.js";
import { html } from "../view.js";
import { fieldName } from "../words.js";

export const FIELD = ["size", "k", "variant"];
export const fieldKey = ({ size, k, variant }) => `${size}-${k}-${variant}`;

/** The field that an address names, unless it is damaged or the filters rule it out. */
export function namedField(key, filters) {
  const [, size, k, variant] = /^(\d+)-(\d+)-(\w+)$/.exec(key) ?? [];
  const field = { size: Number(size), k: Number(k), variant };
  const possible =
    field.k >= SIZES[0] &&
    field.k <= field.size &&
    field.size <= SIZES[1] &&
    Object.hasOwn(VARIANTS, variant);
  const allowed = Object.entries(field).every(
    ([name, value]) => !filters[name] || filters[name] === String(value),
  );
  return possible && allowed ? field : null;
}

/** The filters that pick one of the fields. The size alone is quickest, where that is enough. */
export function filtersFor({ size, k, variant }, fields) {
  return fields.filter((each) => each.size === size).length > 1 ? { size, k, variant } : { size };
}

export function FieldPicker({ field, fields }) {
  const choices = new Map([...fields, field].map((each) => [fieldKey(each), fieldName(each)]));
  const pick = (key) => amend({ field: key, moves: null, after: null });
  return (
    choices.size > 1 &&
    html`<${Select} aria-label="Field" choices=${[...choices]} value=${fieldKey(field)} onChange=${pick} />`
  );
}
