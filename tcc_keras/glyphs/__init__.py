"""Fonts, and the atlas of glyphs drawn from them."""
