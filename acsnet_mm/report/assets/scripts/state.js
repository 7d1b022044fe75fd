// What the reader is looking at. The video and the filters are kept in the address, so that they
// survive a reload, follow Back and Forward, and can be sent as a link.
const state = {
  video: null,
  selected: null,  // {event, row}: see itemsOf
  inQueue: false,  // whether a verdict leads to the next question
};
const FILTER_DEFAULTS = {class: '', score: null, search: '', order: 'score'};

const hasChosenClass = event => !$('class').value || event.label === $('class').value;
const passesFilters = event => hasChosenClass(event) && event.score >= $('score').valueAsNumber;

function matchesSearch(video) {
  const withoutExtension = $('search').value.trim().replace(/\.([a-z]\w{0,3}|3gp)$/i, '');
  return hasWords(video.name, $('search').value) || hasWords(video.name, withoutExtension);
}

function setUpFilters() {
  const all = videos.flatMap(video => [...video.events, ...video.truth ?? []]);
  const occurring = new Set(all.map(event => event.label));
  for (const label of classColours.keys()) {
    if (occurring.has(label)) $('class').add(new Option(label, label));
  }
  const lowest = videos.reduce((least, v) => Math.min(least, v.events.at(-1)?.score ?? 0), 0);
  const highest = videos.reduce((most, v) => Math.max(most, v.events[0]?.score ?? 1), 1);
  $('score').min = FILTER_DEFAULTS.score = String(Math.floor(100 * lowest) / 100);
  $('score').max = Math.ceil(100 * highest) / 100;
}

function writeAddress(newEntry = false) {
  const parts = new URLSearchParams({video: state.video.name});
  for (const [id, usual] of Object.entries(FILTER_DEFAULTS)) {
    if ($(id).value !== usual) parts.set(id, $(id).value);
  }
  history[newEntry ? 'pushState' : 'replaceState'](null, '', `#${parts}`);
}

// Set the filters from the address, and return its video.
function readAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  for (const [id, usual] of Object.entries(FILTER_DEFAULTS)) {
    $(id).value = parts.get(id) ?? usual;
    if ($(id).selectedIndex < 0) $(id).value = usual;
  }
  return videos.find(video => video.name === parts.get('video')) ?? videos[0];
}
