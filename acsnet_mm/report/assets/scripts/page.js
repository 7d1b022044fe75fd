// Moving between videos and events, and drawing the page after each change.
function openVideo(video) {
  if (video === state.video) return;
  Object.assign(state, {video, selected: null, inQueue: false});
  tableRows = TABLE_PAGE;
  $('table').scrollTop = $('timeline').scrollTop = 0;
  timeline.reset(video.duration);
  player.load(video);
  drawHeading(video);
  if (!video.button.hidden) scrollWithin($('videos'), video.button);
}

function goToVideo(video) {
  if (!video || video === state.video) return;
  openVideo(video);
  writeAddress(true);
  draw();
}

// Select an item, bring it into view and play it.
function select(item, inQueue = false) {
  Object.assign(state, {selected: {event: item.event, row: item.row}, inQueue});
  player.playEvent(item);
  timeline.reveal(item);
  draw();
}

function drawReviewBar(message) {
  const item = selectedItem(), count = allVerdicts().length;
  $('chosen').replaceChildren(element('span', 'muted', 'Select an event to judge it.'));
  if (item) {
    $('chosen').replaceChildren(
      coloured(element('span', 'dot', item.label), colourOf(item.label)),
      element('span', 'muted', describeItem(item)));
  }
  for (const button of $('judging').querySelectorAll('.needs-event')) button.disabled = !item;
  $('judging').classList.toggle('idle', !item);
  $('clear').disabled = !item?.row;
  for (const id of ['correct', 'wrong']) $(id).setAttribute('aria-pressed', item?.verdict === id);
  $('complete').setAttribute('aria-pressed', isComplete(state.video));
  $('next').setAttribute('aria-pressed', state.inQueue);
  $('undo').disabled = !undoSteps.length;
  $('redo').disabled = !redoSteps.length;
  $('save').disabled = !count;
  const verdicts = counted(count, 'verdict') + (isSaved() ? '' : ', not saved as a file');
  $('progress').textContent = `${counted(openQuestions().length, 'question')} · ${verdicts}`;
  const warning = count && !storageWorks ? 'This browser keeps nothing: save before you leave.' : '';
  explain('message', message || warning);
}

// Draw all that depends on the video, the selection and the verdicts, with an optional message.
function draw(message = '') {
  markVideos();
  drawReviewBar(message);
  drawTable();
  drawLanes();
  for (const box of [$('table'), $('timeline')]) {
    const chosen = box.querySelector('.selected');
    if (chosen) scrollWithin(box, chosen, 32);
  }
}

function applyFilters() {
  drawVideoList();
  draw();
}

function showAddress() {
  openVideo(readAddress());
  applyFilters();
}
