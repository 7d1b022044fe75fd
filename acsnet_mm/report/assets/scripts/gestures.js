// The pointer on the timeline: a click seeks or selects, a drag zooms, and a handle moves an end.
const ZOOM_SLIP = 20, HANDLE_SLIP = 3;  // pixels that a click may move and still be a click
let gesture = null;

$('timeline').onpointerdown = pointer => {
  if (pointer.button || !pointer.target.closest('.track')) return;
  const bar = pointer.target.closest('.bar'), {side} = pointer.target;
  gesture = {x: pointer.clientX, from: timeline.timeAt(pointer), to: null, bar, side};
  $('timeline').setPointerCapture(pointer.pointerId);
};

$('timeline').onpointermove = pointer => {
  const time = timeline.timeAt(pointer);
  describeTime(time);
  if (!gesture) return;
  const {x, from, bar, side} = gesture, distance = Math.abs(pointer.clientX - x);
  if (!side) {
    gesture.to = distance > ZOOM_SLIP ? time : null;
    timeline.place($('selection'), Math.min(from, time), Math.max(from, time)).hidden = gesture.to === null;
  } else if (gesture.to !== null || distance > HANDLE_SLIP) {
    const {start, end} = bar.item, wanted = bar.item[side] + time - from;
    gesture.to = side === 'start' ? clamp(wanted, 0, end) : clamp(wanted, start, timeline.duration);
    const moved = {start, end, [side]: gesture.to};
    timeline.place(bar, moved.start, moved.end);
    player.pause();
    player.seek(gesture.to);  // to see the frame at which the event would start or end
  }
};

$('timeline').onpointerup = () => {
  if (!gesture) return;
  const {from, to, bar, side} = gesture;
  gesture = null;
  if (to === null && bar && !side) select(bar.item);
  else if (to === null) player.seek(from);
  else if (side) moveEnd(bar.item, side, to);
  else timeline.view((from + to) / 2, Math.abs(to - from));
};

$('timeline').onlostpointercapture = () => {
  if (gesture) drawLanes();  // the browser took the touch over, to scroll
  gesture = null;
  $('selection').hidden = true;
};
$('timeline').onpointerleave = () => describeTime(timeline.time);
