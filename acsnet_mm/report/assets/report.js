// The page around the timeline: filters, the list of videos, the player and the table.
// Only the chosen video is drawn in full, so the page stays quick with hundreds of them.
const PAGE = 100;
const data = JSON.parse($('data').textContent);
const kinds = data.classes.map(([name, colour], index) => ({name, colour, index}));
const videos = data.videos;
const player = $('player');
const timeline = new Timeline(data.curves, seek);
const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
let current = null;
let tableRows = PAGE;
let offset = null;  // the player's time at second 0, once known: not 0 in every file
let goal = 0;  // the second that a seek has yet to reach

function seek(time) {
  timeline.setTime(time);
  if (offset === null) return;
  goal = offset + time > player.duration ? time : 0;
  player.currentTime = offset + time;
}

function drawTable() {
  const events = [...current.shown];
  if ($('order').value === 'time') events.sort((a, b) => a.start - b.start);
  $('events').replaceChildren(...events.slice(0, tableRows).map(event => {
    const row = element('tr');
    const label = coloured(element('td', 'clip dot', event.kind.name), event.kind.colour);
    label.title = event.kind.name;
    const cells = [clock(event.start), clock(event.end), event.score.toFixed(3)];
    row.append(label, ...cells.map(text => element('td', '', text)));
    row.tabIndex = 0;
    row.onclick = () => seek(event.start);
    row.onkeydown = press => { if (press.key === 'Enter') row.click(); };
    return row;
  }));
  $('more').hidden = events.length <= tableRows;
  const total = current.events.length.toLocaleString('en');
  $('count').textContent = events.length === current.events.length
    ? total : `${events.length.toLocaleString('en')} of ${total}`;
}

function choose(video) {
  if (video !== current) {
    current?.button.setAttribute('aria-current', false);
    video.button.setAttribute('aria-current', true);
    current = video;
    $('name').textContent = video.name;
    $('length').textContent = clock(video.duration);
    $('likely').replaceChildren(...video.likely.map(([name, score]) =>
      element('span', 'clip', `${name} ${Math.round(100 * score)}%`)));
    $('video').classList.toggle('no-player', !video.link);
    $('unplayable').hidden = true;
    if (video.link) player.src = video.link;
    else player.removeAttribute('src');
    offset = null;
    goal = 0;
    player.load();
  }
  tableRows = PAGE;
  timeline.show(video, video.shown, video.shownTruth);
  drawTable();
}

function drawStrip({button, shown, duration}) {
  const canvas = button.lastChild, pen = canvas.getContext('2d'), scale = canvas.width / duration;
  pen.clearRect(0, 0, canvas.width, 1);
  for (const event of shown.slice(0, 50).reverse()) {
    pen.fillStyle = event.kind.colour;
    pen.fillRect(event.start * scale, 0, Math.max((event.end - event.start) * scale, 1), 1);
  }
}

function applyFilters() {
  const kind = kinds[$('class').value], least = $('score').valueAsNumber;
  const query = $('search').value.normalize().toLowerCase();
  const ofKind = event => !kind || event.kind === kind;
  for (const video of videos) {
    video.shown = video.events.filter(event => ofKind(event) && event.score >= least);
    video.shownTruth = video.truth?.filter(ofKind);
    const hasKind = !kind || video.shown.length || video.shownTruth?.length;
    video.button.hidden = !hasKind || !video.name.normalize().toLowerCase().includes(query);
    video.button.children[1].textContent = video.shown.length.toLocaleString('en');
    drawStrip(video);
  }
  const listed = videos.filter(video => !video.button.hidden);
  const events = listed.reduce((sum, video) => sum + video.shown.length, 0);
  $('summary').textContent = `${counted(events, 'event')} in ${counted(listed.length, 'video')}`;
  $('score-value').textContent = least.toFixed(2);
  $('nothing').hidden = listed.length > 0;
  $('video').hidden = !listed.length;
  if (listed.length) choose(listed.includes(current) ? current : listed[0]);
  else player.pause();
}

let lowest = 0, highest = 1;
for (const video of videos) {
  const unpack = ([start, end, score, kind]) => ({start, end, score, kind: kinds[kind]});
  video.events = video.events.map(unpack);
  video.truth = video.truth?.map(unpack);
  highest = Math.max(highest, video.events[0]?.score ?? 0);
  lowest = Math.min(lowest, video.events.at(-1)?.score ?? 0);
  video.button = Object.assign(element('button'), {title: video.name, onclick: () => choose(video)});
  video.button.append(
    element('span', 'clip', video.name),
    element('span', 'muted'),
    Object.assign(element('canvas'), {width: 440, height: 1}));
  $('videos').append(video.button);
}
for (const kind of kinds) $('class').add(new Option(kind.name, kind.index));
Object.assign($('score'), {min: Math.floor(100 * lowest) / 100, max: Math.ceil(100 * highest) / 100});
$('score').value = $('score').min;
document.body.classList.toggle('single', videos.length < 2);

$('class').onchange = $('score').oninput = $('search').oninput = applyFilters;
$('order').onchange = drawTable;
$('more').onclick = () => { tableRows += PAGE; drawTable(); };
player.onloadedmetadata = () => {
  $('unplayable').hidden = player.videoWidth > 0;
  // Firefox counts from the file's start; the others keep its timestamps.
  offset = navigator.userAgent.includes('Firefox') ? 0 : current.origin;
  seek(timeline.time);
};
// Chromium stops a seek at the file's length, which it extends as it reads later timestamps.
player.ondurationchange = () => { if (goal) seek(goal); };
player.ontimeupdate = () => {
  if (offset === null) return;
  timeline.setTime(clamp(player.currentTime - offset, 0, current.duration));
};
player.onerror = () => { $('unplayable').hidden = false; };
applyFilters();
