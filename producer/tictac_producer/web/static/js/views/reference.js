// The API's reference, drawn from the server's OpenAPI document.

import { get } from "../api.js";
import { h } from "../dom.js";
import { table } from "../parts/table.js";

/** Text between backticks becomes code. */
const prose = (text = "") => text.split("`").map((piece, index) => (index % 2 ? h("code", piece) : piece));

export async function referenceView({ signal }) {
  const spec = await get("openapi.json", {}, signal);
  const operations = Object.entries(spec.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      path,
      method: method.toUpperCase(),
    })),
  );
  const group = (tag) => {
    const members = operations.filter((operation) => operation.tags[0] === tag);
    return h(
      "section.card.flush.routes",
      h("h2", tag),
      members.map((operation) => route(operation, spec)),
    );
  };
  return [
    h(
      "header",
      h("h1", "HTTP API"),
      h(
        "p.muted",
        prose(spec.info.description),
        " Tools can read ",
        h("a", { href: "openapi.json" }, "openapi.json"),
        ".",
      ),
    ),
    [...new Set(operations.map((operation) => operation.tags[0]))].map(group),
  ];
}

function route(operation, spec) {
  const resolve = (schema) => (schema.$ref ? spec.components.schemas[schema.$ref.split("/").pop()] : schema);
  const body = operation.requestBody?.content["application/json"]?.schema;
  const parameters = (operation.parameters ?? []).map((each) => ({ ...each.schema, ...each }));
  const [status, answer] = Object.entries(operation.responses)[0];
  const answered = answer.content?.["application/json"]?.schema;
  const answers = answered ? (answered.anyOf ?? [answered]).map(resolve) : [];
  return h(
    "details",
    h(
      "summary",
      h("span.method", operation.method),
      h("code", operation.path),
      h("span.muted", prose(operation.description)),
    ),
    body && h("pre", curl(operation.path, body.examples[0], spec.security.length > 0)),
    fieldTable("Parameter", parameters, resolve),
    body && fieldTable("Key of the body", fieldsOf(body, resolve), resolve),
    answers.map((schema) =>
      fieldTable(`Key of the answer (${status})`, fieldsOf(schema, resolve, false), resolve),
    ),
    !answered && h("p.muted", `Answers with status ${status}.`),
  );
}

function curl(path, example, guarded) {
  const authorization = guarded ? ' -H "Authorization: Bearer $TICTAC_API_TOKEN"' : "";
  return `curl ${new URL(`.${path}`, location.href)}${authorization} -d '${JSON.stringify(example)}'`;
}

/** An object's fields, followed in each case by those of the object or the records that it holds. */
function fieldsOf(schema, resolve, markRequired = true, prefix = "") {
  return Object.entries(schema.properties ?? {}).flatMap(([key, field]) => {
    const inner = resolve(field.items ?? field.anyOf?.[0] ?? field);
    const required = markRequired && schema.required?.includes(key);
    const within = fieldsOf(inner, resolve, markRequired, `${prefix}${key}${field.items ? "[]" : ""}.`);
    return [{ ...field, name: prefix + key, required }, ...within];
  });
}

function fieldTable(title, fields, resolve) {
  const columns = [
    { title, cell: (field) => [h("code", field.name), field.required && h("span.muted", " required")] },
    { title: "Type", kind: "type", cell: (field) => typeOf(field, resolve) },
    { title: "Meaning", kind: "prose", cell: (field) => prose(field.description) },
  ];
  return fields.length > 0 && table(title, columns, fields);
}

function typeOf(field, resolve) {
  const schema = resolve(field);
  if (schema.anyOf) return schema.anyOf.map((each) => typeOf(each, resolve)).join(" or ");
  if (schema.enum) return [...new Set(schema.enum.map(String))].join(", ");
  return schema.items ? `[${typeOf(schema.items, resolve)}]` : schema.type;
}
