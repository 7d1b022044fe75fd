// The model's curves under the lanes, and their values in words.
const curveColours = new Map(data.curves);

function curvesOf(video) {
  video.unpacked ??= Object.entries(video.curves).map(([name, packed]) => ({
    name: name.replaceAll('_', ' '),
    colour: curveColours.get(name),
    values: Uint8Array.from(atob(packed), letter => letter.charCodeAt(0)),  // 255 is 1
  }));
  return video.unpacked;
}

// The fractional index, among `count` snippets, of a second.
function snippetAt(time, count) {
  const [first, last] = state.video.centres;
  return count > 1 ? clamp((time - first) / (last - first), 0, 1) * (count - 1) : 0;
}

function describeTime(time) {
  const values = curvesOf(state.video).map(({name, values}) =>
    `${name} ${(values[Math.round(snippetAt(time, values.length))] / 255).toFixed(2)}`);
  $('readout').textContent = [clock(time), ...values].join(' · ');
}

function drawCurve({name, colour, values}) {
  const canvas = addLane(name.charAt(0).toUpperCase() + name.slice(1), colour, element('canvas', 'track'));
  const width = canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const pen = canvas.getContext('2d'), margin = 2 * devicePixelRatio;
  const snippet = x => snippetAt(timeline.start + x / width * timeline.span, values.length);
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

function drawCurves() {
  const curves = curvesOf(state.video);
  if (curves.length) $('rows').append(element('div', 'group', 'Attention'));
  curves.forEach(drawCurve);
}
