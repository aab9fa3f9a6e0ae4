"""What the rhythm search pays for each thing that good notation seldom does."""

# Voices
ENTER = 1.3  # a voice begins after the bar does
LEAVE = 1.2  # or stops before its end
HOLE = 1.5  # one staff of a keyboard part falls silent without a rest
LONE_HOLE = 3.0  # the only staff of a part does
EXTRA_VOICE = 0.5  # for each voice that is sounding on the staff already
SAME_STEM = 2.0  # two voices on a staff sound at once with their stems the same way
SAME_STEM_UNDER_A_BEAM = 0.5
CROSSING = 1.2  # a voice changes staff without a beam
TURNED_STEM = 0.6  # one of several voices on a staff turns its stem
LEAP, LONGEST_LEAP = 0.06, 0.55  # or, without a stem, moves by a staff space; and the most that this costs

# Beams
BROKEN_BEAM = 5.0
INTERLEAVED = 0.6  # a beam waits while another voice plays, as when two hands or strings alternate

# Places
SET_ASIDE = 0.3  # for each space between two voices that sound together and would else collide
CROWDED = 5.0  # for each space that a later note lacks to stand clear of the column before it
CROWDED_IN_A_TUPLET = 0.4  # a factor, since notes against a tuplet do stand close
BACKWARDS = 5.0  # a note stands to the right of one that sounds later
BACKWARDS_A_SPACE, BACKWARDS_A_QUARTER = 3.0, 4.0
LOOSE_COLUMNS = 2.5  # each staff is spaced by itself
LOOSE_STAFF = 4.5  # the most that a staff may then cost
LOOSE_CORRECTED_STAFF = 1.5  # no guesswork may hide that a corrected bar does not add up
LAST_RESORT = 10.0  # a note goes after everything else

# Tuplets
FIRST_UNMARKED = 3.0  # the first tuplet without a number
FIRST_UNMARKED_AMID_TUPLETS = 1.0
NEXT_UNMARKED = 0.2  # a passage of them pays only once
LIKELY_TUPLET = 0.5  # an unmarked tuplet that costs less than this is worth a search of its own
LIKELY_TUPLET_SHUNNED = 0.8  # in that search
UNUSED_NUMBER, CLEAREST_UNUSED_NUMBER = 1.5, 6.0  # plus the number's log odds, up to the second
UNFINISHED_TUPLET = 3.0
JOINED_TUPLET = 1.0  # a voice joins in the middle of another's
OFF_ITS_UNIT, OFF_ITS_LENGTH = 2.0, 0.7  # a tuplet starts at no multiple of these
DEFIANCE = 40.0  # a tuplet is not as a person has set it

# The bar's length
OVERRUN, FURTHER_OVERRUN = 5.0, 2.5  # the first note of a voice to end after the barline, and each later one
SHORT, SHORT_ON_SEVERAL_STAVES = 6.0, 5.0
PICKUP = 1.5  # short, where a bar may be
LONG_PICKUP = 2.0  # and yet over three quarters of its length
