// The list of videos, which is a menu on a narrow screen, and the chosen video's heading.
function setUpVideoList() {
  document.body.classList.toggle('single', videos.length < 2);
  videos.forEach((video, index) => {
    const name = video.flags.length ? `⚠ ${video.name}` : video.name;
    video.option = new Option(name, index);
    video.button = Object.assign(element('button'), {onclick: () => goToVideo(video)});
    video.button.title = video.flags.join('\n');
    video.button.append(
      element('span', 'name', name),
      element('span', 'muted'),
      Object.assign(element('canvas'), {width: 440, height: 1}));
    $('videos').append(video.button);
  });
}

// The videos that the search and the class filter leave.
function listedVideos() {
  const hasClass = video =>
    !$('class').value || video.events.some(passesFilters) || video.truth?.some(hasChosenClass);
  return videos.filter(video => matchesSearch(video) && hasClass(video));
}

function drawStrip({button, duration}, events) {
  const canvas = button.lastChild, pen = canvas.getContext('2d'), scale = canvas.width / duration;
  pen.clearRect(0, 0, canvas.width, 1);
  for (const event of events.slice(0, 50).reverse()) {
    pen.fillStyle = colourOf(event.label);
    pen.fillRect(event.start * scale, 0, Math.max((event.end - event.start) * scale, 1), 1);
  }
}

function drawVideoList() {
  const listed = new Set(listedVideos());
  let events = 0, withEvents = 0;
  for (const video of videos) {
    video.button.hidden = !listed.has(video);
    if (video.button.hidden) continue;
    const shown = video.events.filter(passesFilters);
    video.button.children[1].textContent = shown.length.toLocaleString('en');
    drawStrip(video, shown);
    events += shown.length;
    if (shown.length) withEvents++;
  }
  const share = withEvents < videos.length ? `${withEvents.toLocaleString('en')} of ` : '';
  $('summary').textContent = `${counted(events, 'event')} in ${share}${counted(videos.length, 'video')}`;
  $('score-value').textContent = $('score').valueAsNumber.toFixed(2);
  explain('no-videos', listed.size ? '' : 'No video matches the search and the filters.');
  $('video-menu').replaceChildren(...[...listed].map(video => video.option));
}

function markVideos() {
  for (const video of videos) {
    video.button.setAttribute('aria-current', video === state.video);
    video.button.classList.toggle('complete', isComplete(video));
  }
  $('video-menu').value = state.video.option.value;
}

function drawHeading({name, duration, likely, flags, link, file}) {
  $('name').textContent = name;
  $('length').textContent = clock(duration);
  $('likely').replaceChildren(...likely.map(([label, score]) =>
    shortened(`${label} ${Math.round(100 * score)}%`)));
  explain('flags', flags.join(' '));
  if (link) explain('unlinked', '');
  else if (file) explain('unlinked', `There is no player: ${file} was not found when the report was written.`);
  else explain('unlinked', 'There is no player: these events come from features whose video file is not known.');
}
