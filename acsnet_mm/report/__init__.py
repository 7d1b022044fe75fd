"""Showing localizations to people.

:mod:`.html` writes the clickable report, and :mod:`.figure` the PNG, SVG or PDF timeline. Import
the one you need: matplotlib is slow to load.
"""
