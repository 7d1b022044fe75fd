// The review file: video,label,start,end,verdict, with times in seconds.
const COLUMNS = ['video', 'label', 'start', 'end', 'verdict'];
// A spreadsheet would run text that starts like this, so it gets an apostrophe in front.
const FORMULA = /^('|\s*[=+\-@])/;

function toCsv(rows) {
  const text = value => `"${(FORMULA.test(value) ? `'${value}` : value).replaceAll('"', '""')}"`;
  const lines = rows.map(({video, label, start, end, verdict}) =>
    [text(video), label && text(label), start, end, verdict].join(','));
  return `\ufeff${[COLUMNS.join(','), ...lines].join('\r\n')}\r\n`;  // the mark tells Excel of UTF-8
}

function splitCsv(text, separator) {
  const cell = new RegExp(`(?:"((?:[^"]|"")*)"|([^${separator}\r\n]*))(${separator}|\r\n?|\n|$)`, 'g');
  const lines = [[]];
  for (const [, quoted, plain, end] of text.matchAll(cell)) {
    lines.at(-1).push(quoted?.replaceAll('""', '"') ?? plain.trim());
    if (end !== separator) lines.push([]);
  }
  return lines;
}

function parseRow([video, label, start, end, verdict]) {
  const text = value => value.startsWith("'") && FORMULA.test(value.slice(1)) ? value.slice(1) : value;
  const seconds = value => value ? Number(value.replace(',', '.')) : NaN;
  const row = {video: text(video), verdict: verdict.toLowerCase()};
  if (!video) throw new Error('it names no video');
  if (row.verdict === 'complete') return row;
  if (!['correct', 'wrong'].includes(row.verdict)) {
    throw new Error(`the verdict is "${verdict}", not correct, wrong or complete`);
  }
  if (!label) throw new Error('it has no label');
  Object.assign(row, {label: text(label), start: seconds(start), end: seconds(end)});
  if (!(row.start >= 0 && row.start <= row.end && row.end < Infinity)) {
    throw new Error(`"${start}" and "${end}" are not a start and an end in seconds`);
  }
  return row;
}

// The rows of a review file, also of one that a spreadsheet has saved with another separator.
function fromCsv(text) {
  const titles = cells => cells.map(cell => cell.toLowerCase());
  for (const separator of ',;\t') {
    const lines = splitCsv(text, separator);
    const header = lines.findIndex(cells => COLUMNS.every(name => titles(cells).includes(name)));
    if (header < 0) continue;
    const places = COLUMNS.map(name => titles(lines[header]).indexOf(name));
    return lines.flatMap((cells, index) => {
      if (index <= header || !cells[places.at(-1)]) return [];  // it has no verdict
      try {
        return [parseRow(places.map(place => cells[place] ?? ''))];
      } catch (error) {
        throw new Error(`row ${index + 1}: ${error.message}`);
      }
    });
  }
  throw new Error(`it needs the columns ${COLUMNS.join(', ')}`);
}
