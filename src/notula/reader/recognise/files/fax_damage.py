"""Find damage in Group 4 fax data, the usual coding of black-and-white scans. Its decoders go on in silence."""

import re

import numpy as np

# The codes of ITU-T T.4 and T.6 never give eleven zeros in a row, except in the mark that ends the data.
_ELEVEN_ZEROS = b"0" * 11
_END = re.compile(rb"0{11,24}10{11}1|0{11}0{0,20}1?0{0,64}$")  # that mark, or the padding of a writer who omits it


def has_broken_codes(data: bytes, *, lowest_bit_first: bool = False) -> bool:
    binary = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little" if lowest_bit_first else "big")
    bits = (binary + ord("0")).tobytes()
    zeros = bits.find(_ELEVEN_ZEROS)
    return zeros >= 0 and not _END.match(bits, zeros)
