#include "fracture/bond_edits.h"

#include <fmt/core.h>

#include <map>

#include "fracture/bonds.h"

namespace kiln {
namespace {

using ChunkPair = std::array<std::int32_t, 2>;

void check_listed_ends(const Asset& asset, const ListedBond& listed) {
  for (const std::int32_t chunk : listed.chunks) {
    if (chunk >= 0 && chunk < std::ssize(asset.chunks) && asset.chunks[chunk].support) continue;
    throw InputError(listed.where, fmt::format("the asset has no support chunk {}", chunk),
                     "bonds join the chunks that kiln export lists as \"support\": true; to fix "
                     "one to the world, give its body a pin");
  }
  if (listed.chunks[0] != listed.chunks[1]) return;
  throw InputError(listed.where, fmt::format("the bond joins chunk {} to itself", listed.chunks[0]),
                   "name two chunks");
}

Bond square_bond(const ChunkPair& chunks, double area, const Vec3d& normal, const Vec3d& centroid) {
  const Vec3d u = perpendicular(normal) * (sqrt(area) / 2);
  const Vec3d v = cross(normal, u);
  Bond bond{chunks, area, normal, centroid, (outer(u, u) + outer(v, v)) * (area / 3)};
  for (const Vec3d& corner : {u + v, v - u, -u - v, u - v}) {
    bond.outline.push_back(to_float(centroid + corner));
  }
  return bond;
}

Bond resized_bond(Bond bond, double area, const Vec3d& centroid) {
  if (area == bond.area && centroid == bond.centroid) return bond;
  const double growth = area / bond.area;
  for (Vec3f& corner : bond.outline) {
    corner = to_float(centroid + (to_double(corner) - bond.centroid) * sqrt(growth));
  }
  bond.second_moment = bond.second_moment * (growth * growth);
  bond.area = area;
  bond.centroid = centroid;
  return bond;
}

/// `known` is the asset's bond between the same chunks, or null.
Bond listed_bond(const Asset& asset, const ListedBond& listed, const ChunkPair& chunks,
                 const Bond* known) {
  if (known == nullptr && !listed.area) {
    throw InputError(listed.where,
                     fmt::format("the asset has no bond between chunks {} and {} to take an area "
                                 "from",
                                 chunks[0], chunks[1]),
                     "give its \"area\", in square metres");
  }
  const Vec3d first = asset.chunks[chunks[0]].centroid;
  const Vec3d second = asset.chunks[chunks[1]].centroid;
  const double area = listed.area ? *listed.area : known->area;
  const Vec3d centroid =
      listed.centroid.value_or(known != nullptr ? known->centroid : (first + second) / 2);
  Vec3d normal = known != nullptr ? known->normal : second - first;
  if (listed.normal) normal = listed.chunks == chunks ? *listed.normal : Vec3d{} - *listed.normal;
  if (!(length_squared(normal) > 0)) {
    throw InputError(listed.where, "the bond has no direction",
                     "give a \"normal\" that points from its first chunk to its second");
  }
  normal = normalized(normal);
  if (known != nullptr && length(normal - known->normal) < 1e-3) {
    return resized_bond(*known, area, centroid);
  }
  return square_bond(chunks, area, normal, centroid);
}

}  // namespace

void replace_bonds(Asset& asset, const BondList& list) {
  if (list.chunk_count && *list.chunk_count != asset.chunks.size()) {
    throw InputError(list.where,
                     fmt::format("these bonds are for an asset of {} chunks, and this one has {}",
                                 *list.chunk_count, asset.chunks.size()),
                     "give the asset that they were exported from, or the options that cut it");
  }
  std::map<ChunkPair, const Bond*> known;
  for (Bond& bond : asset.bonds) {
    order_ends(bond);
    if (bond.area > 0) known[bond.chunks] = &bond;
  }
  std::map<ChunkPair, int> line_of;
  std::vector<Bond> bonds;
  for (const ListedBond& listed : list.bonds) {
    check_listed_ends(asset, listed);
    const auto [a, b] = listed.chunks;
    const ChunkPair chunks{min(a, b), max(a, b)};
    if (const auto [earlier, is_new] = line_of.try_emplace(chunks, listed.where.line); !is_new) {
      throw InputError(
          listed.where,
          fmt::format("chunks {} and {} already have a bond, on line {}", a, b, earlier->second),
          "keep one of the two");
    }
    bonds.push_back(listed_bond(asset, listed, chunks, known[chunks]));
  }
  asset.bonds = std::move(bonds);
}

}  // namespace kiln
