#include "simulate/run/compare_rows.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "core/elementary.h"
#include "simulate/run/compare_events.h"
#include "simulate/run/rows.h"

namespace kiln {
namespace {

constexpr double incomparable = std::numeric_limits<double>::infinity();

/// Such as "z" or "17.x", for an element of an item.
std::string component_text(const Channel& channel, std::size_t element) {
  std::vector<std::string> parts;
  for (std::size_t axis = channel.shape.size(); axis > (channel.names.empty() ? 0U : 1U); --axis) {
    const auto extent = static_cast<std::size_t>(channel.shape[axis - 1]);
    const std::size_t index = element % extent;
    const bool is_vector = (extent == 3 && axis > 1 && !channel.names.empty()) ||
                           (extent == 3 && channel.cadence == Cadence::event) ||
                           (extent == 4 && channel.meaning == Meaning::orientation);
    parts.insert(parts.begin(), is_vector ? std::string(1, "xyzw"[index]) : std::to_string(index));
    element /= extent;
  }
  return fmt::format("{}", fmt::join(parts, "."));
}

std::string form_text(const Channel& channel) {
  return fmt::format("[{}] of {}-byte {}", fmt::join(channel.shape, ", "),
                     element_size(channel.type), is_real(channel.type) ? "floats" : "integers");
}

bool forms_agree(const Channel& a, const Channel& b) {
  const std::size_t labelled = a.names.empty() ? 0 : 1;
  return a.type == b.type && a.cadence == b.cadence && a.names == b.names &&
         a.meaning == b.meaning &&
         std::ranges::equal(std::span(a.shape).subspan(labelled),
                            std::span(b.shape).subspan(labelled));
}

std::map<std::string_view, std::size_t> places_by_name(const std::vector<std::string>& names) {
  std::map<std::string_view, std::size_t> places;
  for (std::size_t place = 0; place < names.size(); ++place) places.emplace(names[place], place);
  return places;
}

Difference presence_difference(const std::string& channel, const std::string& name, bool in_a) {
  return text_difference({.name = name}, channel, in_a ? "present" : "absent",
                         in_a ? "absent" : "present");
}

}  // namespace

Difference text_difference(Difference where, std::string channel, std::string a, std::string b) {
  where.channel = std::move(channel);
  where.a = std::move(a);
  where.b = std::move(b);
  where.size = incomparable;
  return where;
}

void ItemDifferences::compare(const ChannelData& a, std::size_t item_a, const ChannelData& b,
                              std::size_t item_b) {
  const ElementType type = pair_.channel->type;
  const bool rotations = pair_.channel->meaning == Meaning::orientation && pair_.tolerance;
  const std::size_t stride = rotations ? 4 : 1;
  const std::size_t size = element_size(type);
  for (std::size_t element = 0; element < pair_.item_elements; element += stride) {
    const auto bytes = [&](const std::vector<std::byte>& rows, std::size_t item) {
      return std::span(rows).subspan(((item * pair_.item_elements) + element) * size,
                                     stride * size);
    };
    const std::span<const std::byte> in_a = bytes(a[pair_.in_a], item_a);
    const std::span<const std::byte> in_b = bytes(b[pair_.in_b], item_b);
    if (std::ranges::equal(in_a, in_b)) continue;
    if (rotations) {
      compare_rotations(in_a, in_b, {item_a, element});
    } else {
      const double value_a = element_at(type, in_a, 0);
      const double value_b = element_at(type, in_b, 0);
      note({item_a, element, value_a, value_b, std::abs(value_a - value_b)});
    }
  }
}

// For unit quaternions on the same side, the angle is 4 atan(|a - b| / |a + b|), which unlike the
// arc cosine of their product keeps its precision near zero.
void ItemDifferences::compare_rotations(std::span<const std::byte> a, std::span<const std::byte> b,
                                        Finding at) {
  const ElementType type = pair_.channel->type;
  double product = 0;
  for (std::size_t i = 0; i < 4; ++i) product += element_at(type, a, i) * element_at(type, b, i);
  const std::size_t first = at.element;
  double apart = 0;
  double together = 0;
  double widest = -1;
  for (std::size_t i = 0; i < 4; ++i) {
    const double value_a = element_at(type, a, i);
    const double value_b = element_at(type, b, i);
    const double gap = value_a - (product < 0 ? -value_b : value_b);
    const double sum = (2 * value_a) - gap;
    apart += gap * gap;
    together += sum * sum;
    const double width = std::isnan(gap) ? incomparable : std::abs(gap);
    if (width <= widest) continue;
    widest = width;
    at = {at.item, first + i, value_a, value_b};
  }
  at.size = std::isfinite(apart + together) ? 4 * atan2(std::sqrt(apart), std::sqrt(together))
                                            : incomparable;
  note(at);
}

void ItemDifferences::note(Finding finding) {
  if (std::isnan(finding.size)) finding.size = incomparable;
  finding.exceeds = !pair_.tolerance || finding.size > *pair_.tolerance;
  if (finding.exceeds && !first_) first_ = finding;
  if (finding.size > (largest_ ? largest_->size : 0)) largest_ = finding;
}

Difference ItemDifferences::described(Difference where, const Finding& finding) const {
  const Channel& channel = *pair_.channel;
  where.channel = channel.path;
  where.component = component_text(channel, finding.element);
  where.a = finding.a;
  where.b = finding.b;
  where.size = finding.size;
  where.units = channel.meaning == Meaning::orientation && pair_.tolerance ? "rad" : channel.units;
  return where;
}

RowComparer::RowComparer(const Layout& a, const Layout& b, const Tolerances& tolerances)
    : a_(a), b_(b) {
  for (std::size_t index = 0; index < a.channels.size(); ++index) pair_channel(index, tolerances);
  for (const Channel& channel : b.channels) {
    if (find_channel(a, channel.path) || std::isinf(tolerances.of(channel))) continue;
    mismatches_.push_back(presence_difference(channel.path, "", false));
  }

  const NameList* bodies_a = find_names(a, body_name_list);
  const NameList* bodies_b = find_names(b, body_name_list);
  if (bodies_a == nullptr || bodies_b == nullptr) return;
  body_names_ = bodies_a->names;
  same_bodies_ = bodies_a->names == bodies_b->names;
  const auto columns = places_by_name(bodies_a->names);
  for (const std::string& name : bodies_b->names) {
    const auto found = columns.find(name);
    columns_in_a_.push_back(
        static_cast<std::int32_t>(found != columns.end() ? found->second : body_names_.size()));
    if (found == columns.end()) body_names_.push_back(name);
  }
}

void RowComparer::pair_channel(std::size_t in_a, const Tolerances& tolerances) {
  const Channel& channel = a_.channels[in_a];
  const std::optional<std::size_t> in_b = find_channel(b_, channel.path);
  if (!in_b || !forms_agree(channel, b_.channels[*in_b])) {
    if (std::isinf(tolerances.of(channel))) return;
    mismatches_.push_back(
        in_b ? text_difference({}, channel.path, form_text(channel), form_text(b_.channels[*in_b]))
             : presence_difference(channel.path, "", true));
    return;
  }
  ChannelPair pair{
      .channel = &channel, .in_a = in_a, .in_b = *in_b, .item_elements = row_elements(channel)};
  if (!tolerances.bitwise()) pair.tolerance = tolerances.of(channel);
  if (channel.cadence == Cadence::event) {
    if (event_groups_.empty() || group_of(*event_groups_.back()[0].channel) != group_of(channel)) {
      event_groups_.emplace_back();
    }
    event_groups_.back().push_back(pair);
    return;
  }
  if (std::isinf(tolerances.of(channel))) return;
  pair.names = find_names(a_, channel.names);
  if (pair.names != nullptr) {
    pair_items(pair, *find_names(b_, channel.names));
  } else {
    pair.items = {{0, 0}};
  }
  pairs_.push_back(std::move(pair));
}

void RowComparer::pair_items(ChannelPair& pair, const NameList& names_b) {
  const std::vector<std::string>& names_a = pair.names->names;
  pair.item_elements /= std::max<std::size_t>(1, names_a.size());
  pair.same_items = names_a == names_b.names;
  auto unpaired = places_by_name(names_b.names);
  for (std::size_t item = 0; item < names_a.size(); ++item) {
    if (const auto found = unpaired.extract(names_a[item])) {
      pair.items.emplace_back(item, found.mapped());
    } else {
      mismatches_.push_back(presence_difference(names_b.path, names_a[item], true));
    }
  }
  for (const auto& entry : unpaired) {
    mismatches_.push_back(presence_difference(names_b.path, std::string(entry.first), false));
  }
}

void RowComparer::compare(Cadence cadence, const ChannelData& a, const ChannelData& b,
                          const Difference& where, EpisodeDifferences& found) const {
  for (const ChannelPair& pair : pairs_) {
    if (pair.channel->cadence != cadence || pair.same_bytes(a, b)) continue;
    ItemDifferences items(pair);
    for (const auto& [item_a, item_b] : pair.items) items.compare(a, item_a, b, item_b);
    const auto place_of = [&](std::size_t item) {
      Difference place = where;
      if (pair.names != nullptr) place.name = pair.names->names[item];
      return place;
    };
    items.report(place_of, found);
  }
  if (cadence != Cadence::event) return;
  for (const std::vector<ChannelPair>& group : event_groups_) {
    const auto same = [&](const ChannelPair& pair) { return pair.same_bytes(a, b); };
    if (same_bodies_ && std::ranges::all_of(group, same)) continue;
    compare_events({group, columns_in_a_, body_names_}, a, b, where, found);
  }
}

}  // namespace kiln
