"""From a sheet's shapes to pixels: fonts, ink and wear."""
