"""What voice clinics report, by the definitions and usual settings of Praat, so that published cut-offs apply.

The screener does not use these. All functions take samples at `audio.RATE`, and times are counted in samples.
"""
