// The schemes for bits: booleans and validities.
#pragma once

#include "compress/cascade.h"

namespace tailrace {

/// Bits of which none is null: plain, constant, as runs, or as the positions of the rarer value.
StoredNode compress_bits(BitView bits, Cascade cascade);

/// The validity child of the values at `cascade`. There is none if `valid` has no bytes, or no clear bit.
StoredValidity compress_validity(BitView valid, Cascade cascade);

/// A bit for each of `bits`, set where the next one differs, and for the last.
Bitmap mark_bit_run_ends(BitView bits);

}  // namespace tailrace
