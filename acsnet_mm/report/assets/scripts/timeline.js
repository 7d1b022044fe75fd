// Which seconds of the video the timeline shows, and where its playhead is.
const timeline = {
  start: 0,
  span: 1,
  time: 0,

  reset(duration) { Object.assign(this, {duration, start: 0, span: duration, time: 0}); },

  get shortest() { return Math.min(1, this.duration); },

  inView(time) { return time >= this.start && time <= this.start + this.span; },

  // Show `span` seconds around `centre`, as far as the video allows.
  view(centre, span = this.span) {
    this.span = clamp(span, this.shortest, this.duration);
    this.start = clamp(centre - this.span / 2, 0, this.duration - this.span);
    drawLanes();
  },

  pan(spans) { this.view(this.start + this.span * (0.5 + spans)); },

  // Zoom around the playhead, which keeps its place on the screen, or else around the middle.
  zoom(factor) {
    const span = clamp(this.span * factor, this.shortest, this.duration);
    const fixed = this.time && this.inView(this.time) ? this.time : this.start + this.span / 2;
    this.view(fixed + (this.start + this.span / 2 - fixed) * span / this.span, span);
  },

  // Bring all of an event into view.
  reveal({start, end}) {
    if (this.inView(start) && this.inView(end)) return;
    this.view((start + end) / 2, Math.max(this.span, 1.5 * (end - start)));
  },

  // Show an event with its surroundings, large enough to drag its ends.
  frame({start, end}) { this.view((start + end) / 2, Math.max(8 * (end - start), 30)); },

  // The view follows a playhead that runs out of it, but not one that the reader has left behind.
  setTime(time, alwaysFollow = false) {
    const follow = (alwaysFollow || this.inView(this.time)) && !this.inView(time);
    this.time = time;
    if (follow && !gesture) this.view(time + 0.4 * this.span);
    drawPlayhead();
  },

  timeAt(pointer) {
    const box = $('overlay').getBoundingClientRect();
    return this.start + clamp((pointer.clientX - box.left) / box.width, 0, 1) * this.span;
  },

  // Position a node at a time, or from one time to another.
  place(node, start, end) {
    const percent = time => clamp((time - this.start) / this.span * 100, -5, 105);
    node.style.left = `${percent(start)}%`;
    if (end !== undefined) node.style.width = `${percent(end) - percent(start)}%`;
    return node;
  },
};
