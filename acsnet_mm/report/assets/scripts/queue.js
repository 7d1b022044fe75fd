// The questions of all videos, in the order in which their answers would teach most. If the model
// asks none, they are its detections, the least certain first.
const queue = videos.flatMap(video => video.questions);
if (!queue.length) {
  for (const video of videos) {
    for (const event of video.events) queue.push({video, event, worth: -event.score});
  }
}
queue.sort((a, b) => b.worth - a.worth);

function openQuestions() {
  const searched = new Set(videos.filter(video => matchesSearch(video) && !isComplete(video)));
  return queue.filter(({video, event}) =>
    searched.has(video) && hasChosenClass(event) && !isAnswered(video, event));
}

function isAnswered({verdicts}, event) {
  if (!verdicts.length) return false;
  const key = keyOf(event);
  return verdicts.some(row => row.about === key) || Boolean(closest(verdicts, event));
}

// Show and play the next question. One that is left unanswered goes to the back.
function nextQuestion() {
  const shown = queue.findIndex(question => question.event === state.selected?.event);
  if (state.inQueue && shown >= 0) queue.push(...queue.splice(shown, 1));
  const [question] = openQuestions();
  if (!question) {
    state.inQueue = false;
    draw('No question is left among the videos and classes that the filters show.');
    return;
  }
  openVideo(question.video);
  writeAddress();
  timeline.frame(question.event);
  select({...question.event, event: question.event}, true);
}
