// Small helpers. Users' text enters the page only through textContent and title.
const $ = id => document.getElementById(id);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

function element(tag, className = '', text = '') {
  return Object.assign(document.createElement(tag), {className, textContent: text});
}

function coloured(node, colour) {
  node.style.setProperty('--colour', colour);
  return node;
}

// A name on one line. If it is too long it loses its middle, as names often differ at the end.
function shortened(name, className = '') {
  const node = element('span', `shortened ${className}`), letters = [...name];
  const end = letters.length > 12 ? letters.splice(-6) : [];
  node.append(element('span', '', letters.join('')), element('span', '', end.join('')));
  node.title = name;
  return node;
}

function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString('en')} ${count === 1 ? noun : plural}`;
}

function clock(seconds, digits = 1) {
  const rounded = Number(seconds.toFixed(digits));
  const hours = Math.floor(rounded / 3600), minutes = Math.floor(rounded / 60) % 60;
  const rest = (rounded % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, '0');
  return hours ? `${hours}:${String(minutes).padStart(2, '0')}:${rest}` : `${minutes}:${rest}`;
}

function timesOf({start, end}) {
  return start === end ? `at ${clock(start)}` : `${clock(start)} to ${clock(end)}`;
}

// Whether a name has every word of a query. Letter case, accents and separators do not count.
function hasWords(name, query) {
  const words = text =>
    text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase().split(/[\s_.,/\\-]+/);
  const joined = words(name).join('');
  return words(query).every(word => joined.includes(word));
}

// Show a paragraph with this text, or hide it if there is none.
function explain(id, text) {
  Object.assign($(id), {textContent: text, hidden: !text});
}

// Scroll a box as little as shows one of its children. Unlike scrollIntoView, it moves no other box.
function scrollWithin(box, child, header = 0) {
  const outer = box.getBoundingClientRect(), inner = child.getBoundingClientRect();
  box.scrollTop += Math.min(inner.top - outer.top - header, Math.max(inner.bottom - outer.bottom, 0));
}
