#include <fmt/core.h>

#include <cmath>

#include "io/file/file.h"
#include "io/fracture/files.h"
#include "io/text/text_cursor.h"
#include "io/text/yaml_reader.h"

namespace kiln {
namespace {

constexpr const char* bond_example = R"(write a bond as {"chunks": [1, 2], "area": 0.01})";

double bond_number(const Value& value, std::string_view key) {
  const double number = parse_mesh_number(value.text()).value_or(1e300);
  if (abs(number) < 1e18) return number;
  throw InputError(value.where(), fmt::format("\"{}\" needs a number here", key), bond_example);
}

std::vector<double> bond_numbers(const Member& member, std::size_t count) {
  if (member.value.items().size() != count) {
    throw InputError(member.value.where(),
                     fmt::format("\"{}\" must be a list of {} numbers", member.key, count),
                     bond_example);
  }
  std::vector<double> numbers;
  for (const Value& item : member.value.items()) numbers.push_back(bond_number(item, member.key));
  return numbers;
}

void read_bond_member(const Member& member, ListedBond& bond) {
  const Location where = member.value.where();
  if (member.key == "chunks") {
    const std::vector<double> ends = bond_numbers(member, 2);
    for (std::size_t k = 0; k < 2; ++k) {
      if (ends[k] != std::floor(ends[k]) || abs(ends[k]) > 1e9) {
        throw InputError(where, fmt::format("{} is no chunk's number", ends[k]), bond_example);
      }
      bond.chunks[k] = static_cast<std::int32_t>(ends[k]);
    }
  } else if (member.key == "area") {
    bond.area = bond_number(member.value, member.key);
    if (*bond.area > 0) return;
    throw InputError(where, "a bond's area must be above 0", "to remove the bond, delete its line");
  } else if (member.key == "normal" || member.key == "centroid") {
    const std::vector<double> v = bond_numbers(member, 3);
    (member.key == "normal" ? bond.normal : bond.centroid) = Vec3d{v[0], v[1], v[2]};
  } else {
    throw InputError(member.mark.location(),
                     fmt::format("a bond has no key {}", quoted_word(member.key)),
                     "use chunks, area, normal and centroid");
  }
}

}  // namespace

BondList read_bonds(const std::string& path) {
  constexpr YamlLimits limits{.bytes = std::size_t{256} << 20, .values = 40'000'000};
  const Input input(path, limits.bytes);
  // JSON is YAML, whose reader knows lines, and forgives the comma left by deleting the last item.
  const Value document = read_yaml(input.bytes(), input.name(), limits);
  const Value* bonds = document.is_list() ? &document : document.find("bonds");
  if (bonds == nullptr || !bonds->is_list()) {
    throw InputError({input.name()}, "the file has no list of \"bonds\"",
                     "edit the file that 'kiln export ASSET -o bonds.json' writes");
  }
  BondList list{.where = {input.name()}};
  if (const Value* chunks = document.find("chunks"); chunks != nullptr && chunks->is_list()) {
    list.chunk_count = chunks->items().size();
  }
  for (const Value& item : bonds->items()) {
    if (item.find("chunks") == nullptr) {
      throw InputError(item.where(), "the bond names no \"chunks\"", bond_example);
    }
    ListedBond& bond = list.bonds.emplace_back(ListedBond{.where = item.where()});
    for (const Member& member : item.members()) read_bond_member(member, bond);
  }
  return list;
}

}  // namespace kiln
