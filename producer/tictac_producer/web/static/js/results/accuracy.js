// How often the move that was played on a board is a best one, by group.

import { withQuery } from "../api.js";
import { withInterval } from "../charts/intervals.js";
import { GROUPS } from "../declared.js";
import { Empty, Notes } from "../parts/notices.js";
import { column, columnsOf } from "../parts/table.js";
import { useResource } from "../requests.js";
import { html } from "../view.js";
import { percent, spaced, square } from "../words.js";
import { FirstRows, Summary } from "./summary.js";

const TAG = "tag:";
const USUAL = "file";
const SHOWN = { difficulty: percent, size: square, outcome: spaced, variant: spaced };

const graded = columnsOf("accuracy");
const titleOf = (group) => (group.startsWith(TAG) ? `Tag “${group.slice(TAG.length)}”` : spaced(group));

const OPEN =
  "An open move is not proven either way, and does not count. A larger search budget may prove more.";
const UNGRADED = html`
  <${Empty} title="No board is graded">
    A board is graded if its record says which move was played, in a column or key named <code>played</code>.
  <//>
`;

export function Accuracy({ query, filters, version, empty }) {
  const by = query.by || USUAL;
  const parameters = { ...filters, by };
  const accuracy = useResource(withQuery("api/accuracy", parameters), { version });
  // The first boards show which tags there are to group by.
  const boards = useResource(withQuery("api/moves", filters), { version });
  const tags = new Set(boards.previous?.records.flatMap((board) => Object.keys(board.tags ?? {})));
  const groups = [...[...tags].map((name) => TAG + name), ...GROUPS.moves].filter((each) => each !== USUAL);
  const option = {
    name: "by",
    label: "Group by",
    many: false,
    placeholder: titleOf(USUAL),
    choices: groups.map((each) => [each, titleOf(each)]),
  };

  const columns = (shown) => [
    column(
      titleOf(by),
      (row) => (row[by] == null ? "None" : (SHOWN[by] ?? String)(row[by])),
      "name lead player",
    ),
    ...["moves", "best", "mistakes", "illegal", "open"].map((name) => graded(name)),
    ...withInterval(graded("accuracy"), percent, shown),
  ];
  const draw = ({ records, notices }, found) => {
    if (!records.length) return found.records.length ? UNGRADED : empty(found.notices);
    return html`
      <${Notes} notices=${notices} />
      <${FirstRows} label="Accuracy" columns=${columns} records=${records} />
      ${records.some((row) => row.open) && html`<p class="more muted">${OPEN}</p>`}
    `;
  };
  return html`
    <${Summary} title="The moves that were played" question="accuracy" tab="accuracy" parameters=${parameters}
      option=${option} of=${[accuracy, boards]}>
      ${draw}
    <//>
  `;
}
