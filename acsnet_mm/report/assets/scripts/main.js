// Starting the page.
restoreVerdicts();
setUpFilters();
setUpVideoList();
setUpControls();
showAddress();

addEventListener('popstate', showAddress);
addEventListener('pageshow', show => { if (show.persisted) showAddress(); });
addEventListener('resize', drawLanes);
// The same report in another tab has changed the verdicts, so this tab's undo would erase those.
addEventListener('storage', ({key}) => {
  if (!reviewed.some(video => storageKeys(video).includes(key))) return;
  restoreVerdicts();
  undoSteps.length = redoSteps.length = 0;
  state.selected = null;
  draw();
});
