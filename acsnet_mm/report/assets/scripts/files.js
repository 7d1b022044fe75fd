// Saving the review as a file, and loading one.
const SAVED_KEY = JSON.stringify(['acsnet_mm', location.pathname]);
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

// Whether a verdict covers an earlier one's click, or half of its event. Training has the same rule.
const judgesAgain = (later, old) => later.video === old.video && later.label === old.label &&
  Math.min(later.end, old.end) - Math.max(later.start, old.start) >= (old.end - old.start) / 2;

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
  const videoOf = row => byName.get(row.video.normalize()) ?? otherVideos;
  const changes = new Map();
  for (const row of rows) {
    const video = videoOf(row);
    if (!changes.has(video)) {
      const later = rows.filter(other => videoOf(other) === video && other.label);
      const isKept = old => !later.some(other => judgesAgain(other, old));
      changes.set(video, video.verdicts.filter(isKept));
    }
    changes.set(video, withVerdict(changes.get(video), {...row, video: video.name ?? row.video}));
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
