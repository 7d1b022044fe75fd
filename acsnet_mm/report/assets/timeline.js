// The timeline of one video. Users' text enters the page only through textContent and title.
const $ = id => document.getElementById(id);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

function element(tag, className = '', text = '') {
  return Object.assign(document.createElement(tag), {className, textContent: text});
}

function coloured(node, colour) {
  node.style.setProperty('--colour', colour);
  return node;
}

function clock(seconds, digits = 1) {
  const rounded = Number(seconds.toFixed(digits));
  const hours = Math.floor(rounded / 3600), minutes = Math.floor(rounded / 60) % 60;
  const rest = (rounded % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, '0');
  return hours ? `${hours}:${String(minutes).padStart(2, '0')}:${rest}` : `${minutes}:${rest}`;
}

class Timeline {
  static MAX_BARS = 400;
  static MAX_LANES = 8;
  static TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200];

  constructor(curveColours, onSeek) {
    this.curveColours = curveColours;
    const area = $('timeline');
    let pressed = null;
    area.onpointerdown = event => {
      if (event.button || !event.target.closest('.track')) return;
      pressed = {x: event.clientX, time: this.timeAt(event), bar: event.target.event};
      area.setPointerCapture(event.pointerId);
    };
    area.onpointermove = event => {
      const time = this.timeAt(event);
      this.describe(time);
      if (!pressed || Math.abs(event.clientX - pressed.x) < 6) return;
      pressed.range = [Math.min(pressed.time, time), Math.max(pressed.time, time)];
      this.place($('selection'), ...pressed.range).hidden = false;
    };
    area.onpointerup = () => {
      if (pressed?.range) this.view(...pressed.range);
      else if (pressed) onSeek(pressed.bar ? pressed.bar.start : pressed.time);
    };
    area.onlostpointercapture = () => { pressed = null; $('selection').hidden = true; };
    area.onpointerleave = () => this.describe(this.time);
    $('zoom-in').onclick = () => this.zoom(0.5);
    $('zoom-out').onclick = () => this.zoom(2);
    $('fit').onclick = () => this.view(0, this.video.duration);
    $('earlier').onclick = () => this.pan(-this.span / 2);
    $('later').onclick = () => this.pan(this.span / 2);
    addEventListener('resize', () => this.video && this.draw());
  }

  // Show these events of a video; the zoom is kept while the video stays the same.
  show(video, events, truth) {
    if (video !== this.video) {
      Object.assign(this, {video, start: 0, span: video.duration, time: 0});
      this.curves = this.curveColours.filter(([name]) => name in video.curves).map(
        ([name, colour]) => ({
          name, colour, values: Uint8Array.from(atob(video.curves[name]), c => c.charCodeAt(0)),
        }));
    }
    Object.assign(this, {events, truth});
    this.draw();
  }

  view(start, end) {
    this.span = Math.min(Math.max(end - start, 1), this.video.duration);
    this.start = clamp(start, 0, this.video.duration - this.span);
    this.draw();
  }

  pan(seconds) { this.view(this.start + seconds, this.start + this.span + seconds); }

  zoom(factor) {
    const centre = this.time && this.inView(this.time) ? this.time : this.start + this.span / 2;
    this.view(centre - this.span * factor / 2, centre + this.span * factor / 2);
  }

  inView(time) { return time >= this.start && time <= this.start + this.span; }

  // Move the playhead, and follow it when it leaves the view.
  setTime(time) {
    const follow = time !== this.time && !this.inView(time);
    this.time = time;
    if (follow) this.pan(time - this.start - this.span / 10);
    this.place($('playhead'), time);
    this.describe(time);
  }

  timeAt(pointer) {
    const box = $('overlay').getBoundingClientRect();
    return this.start + clamp((pointer.clientX - box.left) / box.width, 0, 1) * this.span;
  }

  snippetAt(time, count) {
    const [first, last] = this.video.centres;
    return count > 1 ? clamp((time - first) / (last - first), 0, 1) * (count - 1) : 0;
  }

  describe(time) {
    const values = this.curves.map(({name, values}) =>
      `${name} ${(values[Math.round(this.snippetAt(time, values.length))] / 255).toFixed(2)}`);
    $('readout').textContent = [clock(time), ...values].join(' · ');
  }

  place(node, start, end) {
    const percent = time => clamp((time - this.start) / this.span * 100, -5, 105);
    node.style.left = `${percent(start)}%`;
    if (end !== undefined) node.style.width = `${percent(end) - percent(start)}%`;
    return node;
  }

  row(name, colour, track) {
    const label = coloured(element('span', colour ? 'clip dot' : 'clip muted', name), colour);
    label.title = name;
    const row = element('div', 'row');
    row.append(label, track);
    $('rows').append(row);
    return track;
  }

  draw() {
    $('rows').replaceChildren();
    this.drawAxis();
    if (this.truth) this.drawLanes('Ground truth', 'truth', this.truth);
    const omitted = this.drawLanes('Detections', 'detection', this.events);
    $('omitted').textContent = omitted
      ? `${omitted.toLocaleString('en')} weaker detections are not drawn: zoom in or filter.` : '';
    $('rows').append(element('div', 'group', 'Attention'));
    for (const curve of this.curves) this.drawCurve(curve);
    $('earlier').disabled = this.start <= 0;
    $('later').disabled = this.start + this.span >= this.video.duration - 1e-6;
    $('fit').disabled = $('zoom-out').disabled = this.span >= this.video.duration;
    this.setTime(this.time);
  }

  drawAxis() {
    const track = this.row('', '', element('div', 'track axis'));
    const least = this.span * 80 / Math.max(track.clientWidth, 80);
    const step = Timeline.TICKS.find(tick => tick >= least) ?? Math.ceil(least / 3600) * 3600;
    for (let i = Math.ceil(this.start / step); i * step < this.start + this.span - least / 2; i++) {
      track.append(this.place(element('span', '', clock(i * step, step < 1 ? 1 : 0)), i * step));
    }
  }

  // One lane for each class. Returns how many of the events in view had to be left out.
  drawLanes(title, className, events) {
    $('rows').append(element('div', 'group', title));
    const kinds = [...new Set(events.map(event => event.kind))];
    if (className === 'detection') kinds.splice(Timeline.MAX_LANES);
    kinds.sort((a, b) => a.index - b.index);
    const lanes = new Map(kinds.map(kind =>
      [kind, this.row(kind.name, kind.colour, element('div', 'track'))]));
    if (!events.length) this.row('none', '', element('div', 'track'));
    const inView = events.filter(e => e.end >= this.start && e.start <= this.start + this.span);
    const drawn = inView.filter(event => lanes.has(event.kind));
    if (className === 'detection') drawn.splice(Timeline.MAX_BARS);
    for (const event of drawn.reverse()) {  // the best on top
      const bar = coloured(element('div', `bar ${className}`), event.kind.colour);
      bar.event = event;
      bar.title = `${event.kind.name}\n${clock(event.start)} to ${clock(event.end)}`;
      if (className === 'detection') bar.title += `\nscore ${event.score.toFixed(3)}`;
      bar.style.opacity = 0.2 + 0.8 * clamp(event.score / Math.max(events[0].score, 1e-9), 0, 1);
      lanes.get(event.kind).append(this.place(bar, event.start, event.end));
    }
    return inView.length - drawn.length;
  }

  drawCurve({name, colour, values}) {
    const title = name[0].toUpperCase() + name.slice(1);
    const canvas = this.row(title, colour, element('canvas', 'track'));
    const width = canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    const pen = canvas.getContext('2d'), margin = 2 * devicePixelRatio;
    const snippet = x => this.snippetAt(this.start + x / width * this.span, values.length);
    for (let x = 0; x <= width; x++) {
      // Interpolate between snippets; where a pixel covers many, keep their peak.
      const at = snippet(x), before = Math.floor(at), until = snippet(x + 1);
      let value = values[before] + (at - before) * (values[Math.ceil(at)] - values[before]);
      for (let i = before + 1; i < until; i++) value = Math.max(value, values[i]);
      pen.lineTo(x, height - margin / 2 - value / 255 * (height - 1.5 * margin));
    }
    Object.assign(pen, {
      strokeStyle: colour, fillStyle: `${colour}40`, lineWidth: 0.7 * margin, lineJoin: 'round',
    });
    pen.stroke();
    pen.lineTo(width, height);
    pen.lineTo(0, height);
    pen.fill();
  }
}
