#pragma once

#include "fracture/fracture.h"

namespace kiln {

/// Replaces the asset's bonds by those listed, in their order. A bond that the asset has keeps the
/// shape of its face unless its normal changes, and any other is square.
/// Throws InputError if the list is for another asset, or does not join support chunks.
void replace_bonds(Asset& asset, const BondList& list);

}  // namespace kiln
