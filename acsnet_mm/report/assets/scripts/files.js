// Saving the review as a file, and loading one.
const SAVED_KEY = JSON.stringify(['acsnet_mm', location.pathname]);
const VIDEO_EXTENSION = new RegExp(`\\.(${data.extensions.join('|')})$`, 'i');
let lastSaved = null;

function isSaved() {
  if (storageWorks) lastSaved = localStorage.getItem(SAVED_KEY);
  return !allVerdicts().length || lastSaved === toCsv(allVerdicts());
}

function saveReview() {
  lastSaved = toCsv(allVerdicts());
  const href = URL.createObjectURL(new Blob([lastSaved], {type: 'text/csv'}));
  Object.assign(element('a'), {href, download: 'review.csv'}).click();
  try {
    localStorage.setItem(SAVED_KEY, lastSaved);
  } catch {
    storageWorks = false;
  }
  draw('Saved as review.csv. To learn from it, add --review review.csv to acsnet train.');
}

// Whether two verdicts on one class share half of the shorter. A click replaces no event.
// Training has the same rule.
function judgesAgain(later, old) {
  const shared = Math.min(later.end, old.end) - Math.max(later.start, old.start);
  const shorter = Math.min(old.end - old.start, later.end - later.start || Infinity);
  return later.label === old.label && shared >= shorter / 2;
}

// Add a file's verdicts to the page's. Where they differ, the file's win.
async function loadReview(file) {
  let rows;
  try {
    const text = await file.text();
    if (text.includes('\ufffd')) throw new Error('it is not UTF-8 text. Save it as "CSV UTF-8"');
    rows = fromCsv(text);
  } catch (error) {
    draw(`Nothing was loaded from ${file.name}: ${error.message}.`);
    return;
  }
  const byName = new Map(videos.map(video => [video.name.normalize(), video]));
  const named = name => byName.get(name) ?? byName.get(name.replace(VIDEO_EXTENSION, ''));
  const videoOf = row => named(row.video.normalize()) ?? otherVideos;
  const changes = new Map();
  for (const [video, own] of Map.groupBy(rows, videoOf)) {
    const later = own.map(row => ({...row, video: video.name ?? row.video}));
    const isKept = old => !later.some(row => row.video === old.video && judgesAgain(row, old));
    changes.set(video, later.reduce(withVerdict, video.verdicts.filter(isKept)));
  }
  changeVerdicts(changes);
  state.selected = null;
  const others = rows.filter(row => videoOf(row) === otherVideos).length;
  const rest = others ? ` ${others} of them are about other videos, and will be saved again.` : '';
  draw(`Loaded ${counted(rows.length, 'verdict')} from ${file.name}.${rest}`);
}

$('file').onchange = async () => {
  if ($('file').files.length) await loadReview($('file').files[0]);
  $('file').value = '';
};
addEventListener('beforeunload', event => { if (!storageWorks && !isSaved()) event.preventDefault(); });
