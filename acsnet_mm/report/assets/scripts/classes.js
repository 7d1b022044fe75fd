// The dialog that asks for a class. Typing narrows the list, and can name a new class.
function chooseClass(question, onChoice) {
  const inVideo = [...state.video.likely.map(([label]) => label), ...state.video.events.map(e => e.label)];
  const added = allVerdicts().map(row => row.label).filter(Boolean);
  const labels = [...new Set([...inVideo, ...classColours.keys(), ...added])];

  function option(label, text) {
    const button = coloured(element('button', 'dot', text), colourOf(label));
    button.onclick = () => { $('chooser').close(); onChoice(label); };
    return button;
  }

  function list() {
    const typed = $('chooser-search').value.trim();
    const exact = labels.filter(label => label.toLowerCase() === typed.toLowerCase());
    const found = new Set([...exact, ...labels.filter(label => hasWords(label, typed))]);
    $('chooser-list').replaceChildren(...[...found].map(label => option(label, label)));
    if (typed && !exact.length) $('chooser-list').append(option(typed, `New class: ${typed}`));
  }

  $('chooser-title').textContent = question;
  Object.assign($('chooser-search'), {value: '', oninput: list});
  list();
  $('chooser').showModal();
}

$('chooser').onkeydown = press => {
  const stops = [$('chooser-search'), ...$('chooser-list').children];
  const at = stops.indexOf(press.target);
  if (press.key === 'ArrowDown') stops[at + 1]?.focus();
  else if (press.key === 'ArrowUp') stops[at - 1]?.focus();
  else if (press.key === 'Enter' && at === 0 && !press.isComposing) stops[1]?.click();
  else return;
  press.preventDefault();
};
for (const dialog of document.querySelectorAll('dialog')) {
  dialog.onclick = click => { if (click.target === dialog) dialog.close(); };  // beside it
}
