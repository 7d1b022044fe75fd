// The video player, in the timeline's seconds. Without a playable file only the playhead moves.
const player = {
  screen: $('player'),
  offset: null,  // the browser's time at second 0, once known: not 0 in every file
  goal: 0,  // the second that a seek has yet to reach
  stopAt: null,  // the end of the event that is being played

  load(video) {
    Object.assign(this, {video, offset: null, goal: 0, stopAt: null});
    $('video').classList.toggle('no-player', !video.link);
    explain('unplayable', '');
    if (video.link) this.screen.src = video.link;
    else this.screen.removeAttribute('src');
    this.screen.load();
  },

  seek(time) {
    this.stopAt = null;
    timeline.setTime(clamp(time, 0, this.video.duration), true);
    this.catchUp();
  },

  catchUp(time = timeline.time) {
    if (this.offset === null) return;
    this.goal = this.offset + time > this.screen.duration ? time : 0;
    this.screen.currentTime = this.offset + time;
  },

  // Play an event and stop at its end. A single moment is played with a second on each side.
  playEvent({start, end}) {
    const margin = start === end && this.video.link ? 1 : 0;
    this.seek(start - margin);
    this.stopAt = end + margin;
    this.play();
  },

  play() {
    // It is refused if a pause or another video comes first, or if the file cannot be played.
    if (this.video.link) this.screen.play().catch(() => {});
  },

  pause() { this.screen.pause(); },

  toggle() { this.screen.paused ? this.play() : this.pause(); },

  // Move the playhead with the video.
  track() {
    if (this.offset === null || this.goal || this.screen.seeking) return;
    let time = this.screen.currentTime - this.offset;
    if (this.stopAt !== null && time >= this.stopAt) {
      if (time < this.stopAt + 0.5) {  // and not moved past it with the player's own controls
        this.pause();
        this.catchUp(time = this.stopAt);
      }
      this.stopAt = null;
    }
    timeline.setTime(clamp(time, 0, this.video.duration));
  },

  refuse() {
    explain('unplayable', `${this.video.file} has been moved, or this browser cannot play its ` +
      'format. Keep the videos where they were, relative to the report.');
  },
};

player.screen.onloadedmetadata = () => {
  if (!player.screen.videoWidth) player.refuse();
  // Firefox counts from the file's start; the others keep its timestamps.
  player.offset = navigator.userAgent.includes('Firefox') ? 0 : player.video.origin;
  player.catchUp();
};
// Chromium stops a seek at the file's length, which it extends as it reads later timestamps.
player.screen.ondurationchange = () => { if (player.goal) player.catchUp(player.goal); };
player.screen.ontimeupdate = () => player.track();
player.screen.onplay = function everyFrame() {
  player.track();
  if (!player.screen.paused) requestAnimationFrame(everyFrame);
};
player.screen.onerror = () => player.refuse();
