"""Labelled pages: `music` is made, `engraving` lays it out, `extras` crowd it, `drawing` inks it."""
