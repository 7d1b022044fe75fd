// The table of the video's events, and how they compare with the ground truth.
const TABLE_PAGE = 100;
let tableRows = TABLE_PAGE;

const truthItemsOf = video => video.truth.filter(hasChosenClass).map(event => ({...event, event}));

// 'hit', 'miss' or 'false alarm', for a detection or a true event.
function outcomeOf({event}) {
  if (event?.isTruth) return event.match && passesFilters(event.match) ? 'hit' : 'miss';
  if (state.video.truth && event?.score !== undefined) return event.match ? 'hit' : 'false alarm';
  return undefined;
}

function describeItem(item) {
  const parts = [timesOf(item)];
  if (item.score !== undefined) parts.push(`score ${item.score.toFixed(3)}`);
  else if (item.isTruth) parts.push('ground truth');
  else if (item.event) parts.push('not detected');
  return parts.join(' · ');
}

// The table's items in its order: the events, and the true events that none of them hits.
function tableItems() {
  const {video} = state, items = itemsOf(video).filter(item => !item.isTruth);
  if (video.truth) items.push(...truthItemsOf(video).filter(item => outcomeOf(item) === 'miss'));
  return $('order').value === 'time' ? items.sort((a, b) => a.start - b.start) : items;
}

function tableRow(item) {
  const row = Object.assign(element('tr'), {item, onclick: () => select(item)});
  const label = element('td'), outcome = outcomeOf(item);
  label.append(coloured(element('div', 'label dot', item.label), colourOf(item.label)));
  if (outcome) {
    const times = outcome === 'hit' ? `, true ${timesOf(item.event.match)}` : '';
    label.append(element('div', 'outcome', outcome + times));
    row.dataset.outcome = outcome;
  }
  const numbers = [clock(item.start), clock(item.end), item.score?.toFixed(3) ?? '–'];
  row.append(label, ...numbers.map(text => element('td', '', text)), element('td', 'verdict', item.verdict));
  if (item.verdict) row.dataset.verdict = item.verdict;
  row.classList.toggle('selected', isSelected(item));
  return row;
}

function countOutcomes(video, shown) {
  const hits = shown.filter(event => event.match).length;
  const misses = truthItemsOf(video).length - hits;
  return `${counted(hits, 'hit')}, ${counted(shown.length - hits, 'false alarm')}, ` +
    `${counted(misses, 'miss', 'misses')} at IoU ${SAME_EVENT}`;
}

function drawTable() {
  const {video} = state, items = tableItems(), shown = video.events.filter(passesFilters);
  const rows = items.filter((item, index) => index < tableRows || isSelected(item));
  $('events').replaceChildren(...rows.map(tableRow));
  $('more').hidden = rows.length === items.length;
  $('count').textContent = video.truth ? countOutcomes(video, shown) : `${shown.length.toLocaleString('en')} detected`;
  const hidden = video.events.length - shown.length;
  $('unfilter').hidden = !hidden;
  if (hidden) explain('no-events', `The filters hide ${counted(hidden, 'event')} of this video.`);
  else explain('no-events', shown.length ? '' : 'The model found no event in this video.');
}
