// What the model found, unpacked from the page. An event is {label, start, end, score}, in seconds.
const data = JSON.parse($('data').textContent);
const videos = data.videos;
const classColours = new Map(data.classes);
const colourOf = label => classColours.get(label) ?? '#7b8798';
const keyOf = ({label, start, end}) => JSON.stringify([label, start, end]);

// Two segments of one class are the same event from this intersection over union on.
const SAME_EVENT = 0.5;

function iou(a, b) {
  const union = Math.max(a.end, b.end) - Math.min(a.start, b.start);
  return union ? Math.max(Math.min(a.end, b.end) - Math.max(a.start, b.start), 0) / union : 1;
}

// The candidate that is the same event as this one, if there is any.
function closest(candidates, event, overlap = iou) {
  let best, most = SAME_EVENT;
  for (const candidate of candidates) {
    const value = candidate.label === event.label ? overlap(candidate, event) : 0;
    if (value >= most) [best, most] = [candidate, value];
  }
  return best;
}

// Set `match` on both sides of each hit. As in scoring, the best detection chooses first, and a
// true event without length is hit by a detection that contains it.
function matchWithTruth(video) {
  const free = new Set(video.truth);
  const overlap = (truth, found) => truth.start === truth.end
    ? Number(found.start <= truth.start && truth.start <= found.end) : iou(truth, found);
  for (const event of video.events) {
    event.match = closest(free, event, overlap);
    if (free.delete(event.match)) event.match.match = event;
  }
}

for (const video of videos) {
  const unpack = ([start, end, score, index]) => ({label: data.classes[index][0], start, end, score});
  video.events = video.events.map(unpack);
  video.truth = video.truth?.map(row => ({...unpack(row), score: undefined, isTruth: true}));
  if (video.truth) matchWithTruth(video);

  // A question is about a detection, or about an event that scored too low to become one.
  const detected = new Map(video.questions.length ? video.events.map(e => [keyOf(e), e]) : []);
  video.questions = video.questions.map(unpack).map(asked => ({
    video, worth: asked.score, event: detected.get(keyOf(asked)) ?? {...asked, score: undefined},
  }));
}
