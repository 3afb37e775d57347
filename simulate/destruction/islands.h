// Finds the pieces that breaking a bond cuts off, and gives each a body.
#pragma once

#include "simulate/destruction/destructible.h"
#include "simulate/rigid/extent.h"

namespace kiln {

/// A breadth-first search along the bonds that hold, which can be advanced a chunk at a time.
class BondSearch {
 public:
  KILN_INLINE BondSearch(const Destructible& d, std::int32_t start, std::int32_t mark)
      : d_(d), mark_(mark), first_(start), next_(start), last_(start) {
    d.work(start).mark = mark;
    d.work(start).next_found = no_chunk;
  }

  KILN_INLINE bool is_done() const { return next_ == no_chunk; }
  KILN_INLINE std::int32_t pins() const { return pins_; }

  /// Returns whether it met a chunk that has `other_mark`.
  KILN_HOST_DEVICE bool advance(std::int32_t other_mark) {
    bool met = false;
    d_.for_bonds_of(next_, [&](std::int32_t /*bond*/, std::int32_t other) {
      if (other == no_chunk) {
        ++pins_;
      } else if (d_.work(other).mark == other_mark) {
        met = true;
      } else if (d_.work(other).mark != mark_) {
        d_.work(other).mark = mark_;
        d_.work(other).next_found = no_chunk;
        last_ = d_.work(last_).next_found = other;
      }
    });
    next_ = d_.work(next_).next_found;
    return met;
  }

  template <class Visit>
  KILN_INLINE void for_found(Visit visit) const {
    for (std::int32_t i = first_; i != no_chunk; i = d_.work(i).next_found) visit(i);
  }

 private:
  const Destructible& d_;
  std::int32_t mark_, first_, next_, last_;
  std::int32_t pins_ = 0;
};

KILN_INLINE void note_split(const Destructible& d, std::int32_t carrier) {
  d.island_work(carrier).split = 1;
  d.status().split = 1;
  atomic_set(d.w.counters[Counter::split], 1);
}

/// Searches from both ends of a bond that has just broken, in turn, until the searches meet or one
/// runs out. So it costs as much as the way round the break, or the smaller piece, whose chunks it
/// marks as moved. Even and Shiloach 1981, "An On-Line Edge-Deletion Problem".
KILN_HOST_DEVICE inline void search_past_break(const Destructible& d, const BondParams& bond) {
  const std::int32_t carrier = d.carrier_of(bond.chunk_a);
  if (bond.chunk_b == no_chunk) {
    if (--d.island(carrier).pins == 0) note_split(d, carrier);
    return;
  }
  const std::int32_t mark = d.status().stamp += 2;
  const std::int32_t ends[2] = {bond.chunk_a, bond.chunk_b};
  BondSearch searches[2] = {{d, ends[0], mark}, {d, ends[1], mark + 1}};
  int side = 1;
  do {
    side = 1 - side;
    if (searches[side].advance(mark + 1 - side)) return;
  } while (!searches[side].is_done());

  searches[side].for_found([&](std::int32_t chunk) { d.work(chunk).moved = 1; });
  if (d.work(ends[1 - side]).moved == 0) d.island_work(carrier).remainder = ends[1 - side];
  note_split(d, carrier);
}

/// All the chunks that are joined to one.
struct LoosePiece {
  KILN_HOST_DEVICE LoosePiece(const Destructible& d, std::int32_t chunk)
      : search(d, chunk, d.status().stamp += 2), carrier(d.chunk(chunk).column) {
    while (!search.is_done()) search.advance(-1);
    search.for_found([&](std::int32_t found) {
      carrier = min(carrier, d.chunk(found).column);
      d.work(found).moved = 0;
    });
  }

  BondSearch search;
  std::int32_t carrier;
};

/// The body of a piece moves as that part of the old body did, so the pieces keep the linear and
/// angular momentum of the whole.
KILN_HOST_DEVICE inline Body body_of_piece(const Destructible& d, const LoosePiece& piece) {
  double mass = 0;
  Vec3d moment{};
  Mat3d inertia{};
  piece.search.for_found([&](std::int32_t chunk) {
    d.for_columns(chunk, [&](std::int32_t column) {
      const BodyParams& own = d.column(column);
      const Vec3d own_center = to_double(own.center_of_mass);
      mass += own.mass;
      moment += own_center * own.mass;
      inertia = inertia + to_double(own.inertia) + point_inertia(own_center) * own.mass;
    });
  });
  Body body = d.body(d.carrier(piece.carrier));
  const bool pinned = piece.search.pins() > 0;
  const Vec3d center = moment / mass;
  const Vec3d arm = rotate(to_double(body.motion.orientation),
                           to_double(to_float(center)) - to_double(body.local_center));
  body.type = pinned ? BodyType::fixed : BodyType::dynamic;
  body.center += arm;
  body.local_center = to_float(center);
  body.mass = static_cast<float>(mass);
  body.inertia = to_symmetric(to_float(inertia - point_inertia(center) * mass));
  body.motion.velocity += cross(body.motion.angular_velocity, to_float(arm));
  if (pinned) body.motion = {.orientation = body.motion.orientation};
  body.radius = 0;
  body.thickness = 0;
  body.rest_time = 0;
  body.asleep = 0;
  body.island = 0;
  body.rebuilt = 1;
  derive_response(body, d.column(piece.carrier));
  return body;
}

KILN_HOST_DEVICE inline void make_island(const Destructible& d, const LoosePiece& piece) {
  d.body(piece.carrier) = body_of_piece(d, piece);
  d.island(piece.carrier) = {.expiry = d.island(d.carrier(piece.carrier)).expiry,
                             .pins = piece.search.pins(),
                             .unsettled = 1};
  piece.search.for_found([&](std::int32_t chunk) {
    d.for_columns(chunk, [&](std::int32_t column) {
      d.carrier(column) = piece.carrier;
      enclose_colliders(d.w, d.env, column);
    });
  });
}

/// Calls `made(carrier)` for each new island. The piece that holds the old carrier comes last,
/// because the others are made from the old body. A pinned remainder is left as it is.
template <class Made>
KILN_INLINE void rebuild_islands(const Destructible& d, Made made) {
  const auto make = [&](const LoosePiece& piece) {
    make_island(d, piece);
    made(piece.carrier);
  };
  for (std::int32_t chunk = 0; chunk < d.params.chunks.count; ++chunk) {
    if (d.work(chunk).moved == 0 || !d.is_whole(chunk)) continue;
    const std::int32_t old = d.carrier_of(chunk);
    const LoosePiece piece(d, chunk);
    if (piece.carrier == old) {
      d.island_work(old).heir = chunk;
    } else {
      d.island(old).pins -= piece.search.pins();
      make(piece);
    }
  }
  for (std::int32_t old = d.params.bodies.first; old < d.params.bodies.end(); ++old) {
    const IslandWork& work = d.island_work(old);
    if (work.split == 0 || (work.heir == no_chunk && d.island(old).pins > 0)) continue;
    if (d.is_whole(work.remainder)) make(LoosePiece(d, work.remainder));
    if (work.heir != no_chunk) make(LoosePiece(d, work.heir));
  }
}

}  // namespace kiln
