// What a reviewer can do to the selected event and to the video.
const selectedItem = () => state.selected && itemsOf(state.video).find(isSelected);
const toMillisecond = seconds => Math.round(1000 * seconds) / 1000;

function rowFor({label, start, end}, verdict, event) {
  const about = event && label === event.label ? keyOf(event) : undefined;
  const times = {start: toMillisecond(start), end: toMillisecond(end)};
  return {video: state.video.name, label, ...times, verdict, about};
}

// Replace an item's verdict by these rows, and select the last of them.
function replaceVerdict(item, rows, message) {
  const others = state.video.verdicts.filter(row => row !== item.row);
  changeVerdicts(new Map([[state.video, rows.reduce(withVerdict, others)]]));
  const row = rows.at(-1);
  state.selected = {row, event: !row || row.about ? item.event : undefined};
  draw(message);
}

function judge(item, verdict) {
  // "Wrong" is said of what the model found, not of ends that were moved since.
  const subject = verdict === 'wrong' ? item.event ?? item : item;
  replaceVerdict(item, [rowFor(subject, verdict, item.event)]);
  if (state.inQueue) nextQuestion();
}

function clearVerdict(item) {
  if (item.row) replaceVerdict(item, []);
}

// Move an item's 'start' or 'end', which also says that it is correct. The other end gives way.
function moveEnd(item, side, time) {
  const moved = side === 'start'
    ? {...item, start: time, end: Math.max(item.end, time)}
    : {...item, start: Math.min(item.start, time), end: time};
  replaceVerdict(item, [rowFor(moved, 'correct', item.event)]);
}

function changeClass(item) {
  chooseClass('Which class is it?', label => {
    const rows = [rowFor({...item, label}, 'correct', item.event)];
    if (item.event && label !== item.label) rows.unshift(rowFor(item.event, 'wrong', item.event));
    replaceVerdict(item, rows);
  });
}

function addEvent() {
  const {time} = timeline;
  player.pause();
  chooseClass(`What happens at ${clock(time)}?`, label => {
    const row = rowFor({label, start: time, end: time}, 'correct');
    replaceVerdict({}, [row], 'Added as a single moment. To give it a length, drag or set its ends.');
  });
}

function toggleComplete() {
  const {video} = state, complete = !isComplete(video);
  const verdicts = video.verdicts.filter(row => row.verdict !== 'complete');
  if (complete) verdicts.push({video: video.name, verdict: 'complete'});
  changeVerdicts(new Map([[video, verdicts]]));
  const correct = counted(verdicts.filter(row => row.verdict === 'correct').length, 'correct event');
  draw(complete ? `This video has ${correct} and no other. All else in it counts as wrong.` : '');
}

// Undo or redo: take a step from one list, and put its reverse on the other.
function takeStep(from, to) {
  const step = from.pop();
  if (!step) return;
  to.push(applyVerdicts(step.changes));
  openVideo(step.video);
  writeAddress();
  Object.assign(state, {selected: step.selected, inQueue: step.inQueue});
  player.pause();
  const item = selectedItem();
  if (item) timeline.reveal(item);
  draw();
}
