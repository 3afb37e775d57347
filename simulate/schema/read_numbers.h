// Reads the keys that hold numbers, any of which may be a distribution.
#pragma once

#include <span>
#include <string>

#include "simulate/schema/entry.h"

namespace kiln {

/// Where in the scene a value is being read.
struct ReadPlace {
  std::string path;              ///< Such as "bodies.ball.position".
  Entry* owner = nullptr;        ///< Takes the variables. Null where nothing may be random.
  std::size_t owner_length = 0;  ///< How much of `path` names the owner, with its dot.
  AddedTypes added_types;

  ReadPlace child(std::string_view name) const;
  /// Throws if nothing may be random here.
  const Variable* add_variable(const Key& key, const Value& value, Distribution distribution,
                               std::vector<double> parameters) const;
  /// Throws InputError: "PATH is VALUE; it must be `expected`".
  [[noreturn]] void refuse(const Value& value, const std::string& expected,
                           const std::string& remedy = "") const;
};

/// For a list of any length, where [0,5, 1] would otherwise pass for three numbers.
void refuse_decimal_commas(std::span<const Value> items, const ReadPlace& place);

/// The first list in the tree that is spaced as [0,5, 1] is, told as a warning. Empty if none is.
std::string decimal_comma_warning(const Value& tree);

Quantity read_quantity(const Key& key, const Value& value, const ReadPlace& place);
/// A vector, pair or quaternion.
std::vector<Quantity> read_components(const Key& key, const Value& value, const ReadPlace& place);
void read_table(const Value& value, const ReadPlace& place, Setting& setting);

}  // namespace kiln
