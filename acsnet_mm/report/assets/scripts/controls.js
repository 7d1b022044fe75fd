// Every command, with its keys. A button whose id is a command's name runs it too.
const onSelected = action => () => {
  const item = selectedItem();
  if (item) action(item);
};

function stepEvent(step) {
  const items = tableItems(), at = items.findIndex(isSelected);
  const item = items[at < 0 ? 0 : at + step];
  if (item) select(item);
}

function stepVideo(step) {
  const listed = listedVideos(), at = listed.indexOf(state.video);
  goToVideo(listed[at < 0 ? 0 : at + step]);
}

function stepTime(seconds) {
  player.pause();
  player.seek(timeline.time + seconds);
}

const COMMANDS = [
  ['next', ['N'], 'Go to the next question', nextQuestion],
  ['correct', ['C'], 'The event is correct', onSelected(item => judge(item, 'correct'))],
  ['wrong', ['X'], 'The event is wrong', onSelected(item => judge(item, 'wrong'))],
  ['relabel', ['L'], 'Change its class', onSelected(changeClass)],
  ['set-start', ['S'], 'It starts at the playhead', onSelected(item => moveEnd(item, 'start', timeline.time))],
  ['set-end', ['E'], 'It ends at the playhead', onSelected(item => moveEnd(item, 'end', timeline.time))],
  ['clear', ['Delete', 'Backspace'], 'Take its verdict back', onSelected(clearVerdict)],
  ['add', ['A'], 'Add a missed event at the playhead', addEvent],
  ['complete', ['M'], 'The video has no events but the correct ones', toggleComplete],
  ['undo', ['Z', 'Ctrl+Z'], 'Undo', () => takeStep(undoSteps, redoSteps)],
  ['redo', ['Shift+Z', 'Ctrl+Shift+Z'], 'Redo', () => takeStep(redoSteps, undoSteps)],
  ['save', ['Ctrl+S'], 'Save the review as a file', saveReview],
  ['load', ['O'], 'Load a review file', () => $('file').click()],
  ['next-event', ['J'], 'Next event', () => stepEvent(1)],
  ['previous-event', ['K'], 'Previous event', () => stepEvent(-1)],
  ['next-video', ['Shift+J'], 'Next video', () => stepVideo(1)],
  ['previous-video', ['Shift+K'], 'Previous video', () => stepVideo(-1)],
  ['replay', ['R'], 'Play the event again', onSelected(item => player.playEvent(item))],
  ['play', ['Space'], 'Play or pause', () => player.toggle()],
  ['step-back', ['Left'], 'Back 0.1 s', () => stepTime(-0.1)],
  ['step-on', ['Right'], 'Forward 0.1 s', () => stepTime(0.1)],
  ['jump-back', ['Shift+Left'], 'Back 2 s', () => stepTime(-2)],
  ['jump-on', ['Shift+Right'], 'Forward 2 s', () => stepTime(2)],
  ['zoom-in', ['+', '='], 'Zoom in', () => timeline.zoom(0.5)],
  ['zoom-out', ['-'], 'Zoom out', () => timeline.zoom(2)],
  ['earlier', [','], 'Show earlier times', () => timeline.pan(-0.5)],
  ['later', ['.'], 'Show later times', () => timeline.pan(0.5)],
  ['fit', ['0'], 'Show the whole video', () => timeline.view(0, Infinity)],
  ['find', ['/'], 'Find a video', () => $('search').select()],
  ['help', ['?'], 'Show the keys', () => $('keys').showModal()],
];

// A key as COMMANDS spells it. Shift is not named for signs, which many keyboards need it for.
function keyName({key, ctrlKey, metaKey, shiftKey}) {
  const name = key === ' ' ? 'Space' : key.replace('Arrow', '').replace(/^[a-z]$/, key.toUpperCase());
  return (ctrlKey || metaKey ? 'Ctrl+' : '') + (shiftKey && /^[A-Z]/.test(name) ? 'Shift+' : '') + name;
}

// Whether the control that has the focus needs this key itself.
function isControlsOwn({target, key}) {
  if (target === $('search') || document.querySelector('dialog[open]')) return true;
  if (target.closest('dialog')) return false;  // it has just been closed
  if (key === ' ') return target.matches('button, select, video');
  return key.startsWith('Arrow') && target.matches('input, select');
}

function setUpControls() {
  for (const [id, keys, description, run] of COMMANDS) {
    $('key-list').append(element('dt', '', keys[0]), element('dd', '', description));
    if ($(id)) Object.assign($(id), {onclick: () => run(), title: `${description} (${keys[0]})`});
  }
  addEventListener('keydown', press => {
    const command = COMMANDS.find(([, keys]) => keys.includes(keyName(press)));
    if (!command || press.altKey || isControlsOwn(press)) return;
    press.preventDefault();
    const [id, , , run] = command;
    // A key that is held down must not judge one question after another.
    if (!press.repeat || !['correct', 'wrong', 'complete'].includes(id)) run();
  });
  // Space should play the video, not press the button that was clicked last.
  addEventListener('click', click => { if (click.detail) click.target.closest('button')?.blur(); });

  const filter = () => { applyFilters(); writeAddress(); };
  $('search').oninput = $('order').onchange = $('score').onchange = filter;
  $('score').oninput = applyFilters;
  $('class').onchange = () => {
    const listed = listedVideos();
    if (listed.length && !listed.includes(state.video)) openVideo(listed[0]);
    filter();
  };
  $('unfilter').onclick = () => {
    for (const id of ['class', 'score']) $(id).value = FILTER_DEFAULTS[id];
    filter();
  };
  $('search').onkeydown = press => {
    if (press.key !== 'Enter') return;
    goToVideo(listedVideos()[0]);
    $('search').blur();
  };
  $('video-menu').onchange = () => goToVideo(videos[$('video-menu').value]);
  $('more').onclick = () => { tableRows += TABLE_PAGE; drawTable(); };
}
