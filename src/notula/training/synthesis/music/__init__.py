"""MusicXML to engrave: passages cut from scores and made richer, and music that no score supplies."""
