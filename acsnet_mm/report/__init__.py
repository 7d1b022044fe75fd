"""Showing localizations to people.

:mod:`.text` writes the terminal table, CSV and WebVTT, :mod:`.html` the clickable report and
:mod:`.figure` the PNG, SVG or PDF timeline. Import the one you need: matplotlib is slow to load.
"""
