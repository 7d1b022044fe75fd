// The verdicts, with undo, kept in the browser's storage. Each is a row of the review file,
// {video, label, start, end, verdict}, plus `about`: the key of the model's event that it judges.
// A video's `verdicts` array is replaced on each change and never edited, so undo can keep it.

// Holds the rows of a loaded file that are about other videos, so that saving loses none.
const otherVideos = {name: null, duration: `${videos.length} from ${videos[0]?.name}`};
const reviewed = [...videos, otherVideos];
const undoSteps = [], redoSteps = [];
let storageWorks = true;

// A report written anew under the same name finds the verdicts on the same videos again.
const storageKey = video =>
  JSON.stringify(['acsnet_mm', location.pathname, video.name, video.duration, video.bytes]);

function restoreVerdicts() {
  for (const video of reviewed) {
    try {
      video.verdicts = JSON.parse(localStorage.getItem(storageKey(video))) ?? [];
    } catch {
      video.verdicts = [];
      storageWorks = false;
    }
  }
}

// Apply a Map from videos to their new verdicts. Returns the step that takes it back.
function applyVerdicts(changes) {
  const step = {changes: new Map(), ...state};
  for (const [video, verdicts] of changes) {
    step.changes.set(video, video.verdicts);
    video.verdicts = verdicts;
    try {
      if (verdicts.length) localStorage.setItem(storageKey(video), JSON.stringify(verdicts));
      else localStorage.removeItem(storageKey(video));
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
