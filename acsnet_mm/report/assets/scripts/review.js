// The verdicts, with undo, kept in the browser's storage. Each is a row of the review file,
// {video, label, start, end, verdict}, plus `about`: the key of the model's event that it judges.
// A video's `verdicts` array is replaced on each change and never edited, so undo can keep it.

// Holds the rows of a loaded file that are about other videos, so that saving loses none.
const otherVideos = {name: null};
const reviewed = [...videos, otherVideos];
const undoSteps = [], redoSteps = [];
let storageWorks = true;

// Where a video's verdicts may be stored; the first place is its own. A report written anew under
// the same name finds them again, also once a recording is finished or its folder has grown.
function storageKeys(video) {
  const key = (...parts) => JSON.stringify(['acsnet_mm', location.pathname, ...parts]);
  if (video === otherVideos) return videos.map(({name}) => key(name, 'others'));
  const unfinished = key(video.name, 'partial');
  return video.partial ? [unfinished] : [key(video.name, video.duration, video.bytes), unfinished];
}

function restoreVerdicts() {
  for (const video of reviewed) {
    try {
      const stored = storageKeys(video).map(key => localStorage.getItem(key)).find(Boolean);
      video.verdicts = JSON.parse(stored ?? '[]');
    } catch {
      video.verdicts = [];
      storageWorks = false;
    }
  }
  // Loaded rows may be about a video that has joined the report since.
  const waiting = Map.groupBy(otherVideos.verdicts, row => row.video);
  const joined = videos.filter(video => waiting.has(video.name));
  if (!joined.length) return;
  const changes = new Map(joined.map(video =>
    [video, video.verdicts.reduce(withVerdict, waiting.get(video.name))]));
  for (const video of joined) waiting.delete(video.name);
  applyVerdicts(changes.set(otherVideos, [...waiting.values()].flat()));
}

// Apply a Map from videos to their new verdicts. Returns the step that takes it back.
function applyVerdicts(changes) {
  const step = {changes: new Map(), ...state};
  for (const [video, verdicts] of changes) {
    step.changes.set(video, video.verdicts);
    video.verdicts = verdicts;
    try {
      const keys = storageKeys(video);
      if (verdicts.length) localStorage.setItem(keys.shift(), JSON.stringify(verdicts));
      for (const key of keys) localStorage.removeItem(key);
    } catch {
      storageWorks = false;
    }
  }
  return step;
}

function changeVerdicts(changes) {
  undoSteps.push(applyVerdicts(changes));
  redoSteps.length = 0;
}

// These verdicts and a later one, which replaces those that it repeats or contradicts.
function withVerdict(verdicts, row) {
  const isReplaced = old => old.video === row.video && old.label === row.label && (
    keyOf(old) === keyOf(row) ||
    (row.verdict === 'correct' && old.verdict === 'wrong' && iou(old, row) >= SAME_EVENT));
  return [...verdicts.filter(old => !isReplaced(old)), row];
}

const isComplete = video => video.verdicts.some(row => row.verdict === 'complete');
const allVerdicts = () => reviewed.flatMap(video => video.verdicts);

// What the page lists and draws for a video: its verdicts and its detections that pass the filters,
// and whatever is selected. An item is {label, start, end, score, verdict, event, row}, where
// `event` is the model's and `row` the reviewer's. A row takes the place of the event that it judges.
function itemsOf(video) {
  const rows = video.verdicts.filter(row => row.verdict !== 'complete');
  const free = new Set([...video.events, ...video.questions.map(question => question.event)]);
  const byKey = new Map(rows.length ? [...free].map(event => [keyOf(event), event]) : []);
  const judged = rows.map(row => ({...row, row, event: byKey.get(row.about ?? keyOf(row))}));
  for (const item of judged) if (!free.delete(item.event)) item.event = undefined;
  for (const item of judged) {  // added by hand, loaded from a file, or about an earlier model
    item.event ??= closest(free, item);
    item.score = item.event?.score;
    free.delete(item.event);
  }

  const open = video.events.filter(event => free.has(event) && passesFilters(event));
  const chosen = state.selected?.event;
  if (chosen && !open.includes(chosen) && !judged.some(isSelected)) open.push(chosen);
  const implied = isComplete(video) ? 'wrong' : undefined;
  return [
    ...judged.filter(item => hasChosenClass(item) || isSelected(item)),
    ...open.map(event => ({...event, event, verdict: event.isTruth ? undefined : implied})),
  ].sort((a, b) => (b.score ?? -1e9) - (a.score ?? -1e9) || a.start - b.start);
}

function isSelected({event, row}) {
  const {selected} = state;
  if (!selected) return false;
  return selected.row && row ? selected.row === row : Boolean(event) && selected.event === event;
}
