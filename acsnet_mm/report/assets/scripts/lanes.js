// Drawing the timeline: the axis, one lane for each class in view, and the playhead.
const MAX_BARS = 400, MAX_LANES = 24;
const TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200];

function addLane(name, colour, track = element('div', 'track')) {
  const row = element('div', 'row');
  row.append(coloured(shortened(name, colour ? 'dot' : 'muted'), colour), track);
  $('rows').append(row);
  return track;
}

function drawAxis() {
  const {start, span} = timeline, least = span * 80 / Math.max($('axis').clientWidth, 80);
  const step = TICKS.find(tick => tick >= least) ?? Math.ceil(least / 3600) * 3600;
  $('axis').replaceChildren();
  for (let i = Math.ceil(start / step); i * step < start + span - least / 2; i++) {
    $('axis').append(timeline.place(element('span', '', clock(i * step, step < 1 ? 1 : 0)), i * step));
  }
}

function barFor(item, best) {
  const outcome = outcomeOf(item), kind = item.isTruth ? 'truth' : 'detection';
  const bar = coloured(element('div', `bar ${kind}`), colourOf(item.label));
  bar.item = item;
  bar.title = [item.label, describeItem(item), outcome].filter(Boolean).join('\n');
  if (outcome) bar.dataset.outcome = outcome;
  if (item.verdict) bar.dataset.verdict = item.verdict;
  bar.classList.toggle('question', !item.isTruth && !item.row && item.score === undefined);
  bar.classList.toggle('selected', isSelected(item));
  if (item.score !== undefined && !item.row) {
    bar.style.setProperty('--strength', `${30 + 70 * clamp(item.score / best, 0, 1)}%`);
  }
  if (isSelected(item) && !item.isTruth) {
    for (const side of ['start', 'end']) {
      bar.append(Object.assign(element('div', `handle ${side}`), {side, title: `Drag the ${side}`}));
    }
  }
  return timeline.place(bar, item.start, item.end);
}

// Draw these items, which come best first. Returns how many of those in view were left out.
function drawGroup(title, items) {
  const {start, span} = timeline;
  const inView = items.filter(item => item.end >= start && item.start <= start + span);
  const byPriority = [...new Set([...inView.filter(isSelected), ...inView])];
  const labels = [...new Set(byPriority.map(item => item.label))].slice(0, MAX_LANES).sort();
  const drawn = byPriority.filter(item => labels.includes(item.label)).slice(0, MAX_BARS);

  $('rows').append(element('div', 'group', title));
  const lanes = new Map(labels.map(label => [label, addLane(label, colourOf(label))]));
  if (!labels.length) addLane(items.length ? 'none in view' : 'none');
  const best = Math.max(state.video.events[0]?.score ?? 0, 1e-9);
  for (const item of drawn.reverse()) lanes.get(item.label).append(barFor(item, best));
  return inView.length - drawn.length;
}

function drawLanes() {
  const {video} = state, scrolled = $('timeline').scrollTop;
  $('rows').replaceChildren();
  drawAxis();
  let omitted = drawGroup('Events', itemsOf(video).filter(item => !item.isTruth));
  if (video.truth) omitted += drawGroup('Ground truth', truthItemsOf(video));
  explain('omitted', omitted ? `${counted(omitted, 'more event')} in view: zoom in or filter.` : '');
  $('legend').hidden = !video.truth;
  drawCurves();
  $('timeline').scrollTop = scrolled;

  $('earlier').disabled = timeline.start <= 0;
  $('later').disabled = timeline.start + timeline.span >= video.duration - 1e-6;
  $('fit').disabled = $('zoom-out').disabled = timeline.span >= video.duration;
  $('zoom-in').disabled = timeline.span <= timeline.shortest;
  drawPlayhead();
}

function drawPlayhead() {
  const {time} = timeline;
  timeline.place($('playhead'), time);
  describeTime(time);
  for (const row of $('events').children) {
    row.classList.toggle('now', row.item.start <= time && time < row.item.end);
  }
}
