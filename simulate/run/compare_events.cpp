#include "simulate/run/compare_events.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "simulate/run/rows.h"

namespace kiln {
namespace {

constexpr std::string_view impulse_units = "N s";

class EventMatcher {
 public:
  EventMatcher(const EventGroupPair& group, const ChannelData& a, const ChannelData& b,
               const Difference& where, EpisodeDifferences& found)
      : group_(group), sides_{&a, &b}, where_(where), found_(found) {
    items_.reserve(group.channels.size());
    for (const ChannelPair& pair : group.channels) items_.emplace_back(pair);
  }

  void run() {
    std::map<std::vector<double>, std::array<Rows, 2>> by_key;
    const ChannelPair& any = group_.channels[0];
    for (const std::size_t side : {0U, 1U}) {
      const std::size_t count = rows_of(any, side).size() / row_size(*any.channel);
      for (std::size_t row = 0; row < count; ++row) by_key[key_of(side, row)][side].push_back(row);
    }
    for (auto& entry : by_key) match(entry.second);
    for (const ItemDifferences& items : items_) {
      items.report([&](std::size_t row) { return place_of(0, row); }, found_);
    }
  }

 private:
  using Rows = std::vector<std::size_t>;

  const std::vector<std::byte>& rows_of(const ChannelPair& pair, std::size_t side) const {
    return (*sides_[side])[side == 0 ? pair.in_a : pair.in_b];
  }

  /// Bodies come as run A's columns.
  double value(const ChannelPair& pair, std::size_t side, std::size_t row,
               std::size_t element) const {
    const double number =
        element_at(pair.channel->type, rows_of(pair, side), (row * pair.item_elements) + element);
    const bool renumbered = side == 1 && pair.channel->meaning == Meaning::body_column &&
                            number >= 0 && number < static_cast<double>(group_.columns_in_a.size());
    return renumbered ? group_.columns_in_a[static_cast<std::size_t>(number)] : number;
  }

  std::vector<double> key_of(std::size_t side, std::size_t row) const {
    std::vector<double> key;
    for (const ChannelPair& pair : group_.channels) {
      if (is_real(pair.channel->type)) continue;
      for (std::size_t i = 0; i < pair.item_elements; ++i) key.push_back(value(pair, side, row, i));
    }
    return key;
  }

  std::string bodies_text(std::size_t side, std::size_t row) const {
    std::string text;
    for (const ChannelPair& pair : group_.channels) {
      if (pair.channel->meaning != Meaning::body_column) continue;
      for (std::size_t end = 0; end < pair.item_elements; ++end) {
        const double column = value(pair, side, row, end);
        if (column < 0 || column >= static_cast<double>(group_.body_names.size())) continue;
        text += (text.empty() ? "" : ", ") + group_.body_names[static_cast<std::size_t>(column)];
      }
    }
    return text;
  }

  /// An event's own step, where it has one, is more exact than its frame's.
  Difference place_of(std::size_t side, std::size_t row) const {
    Difference where = where_;
    where.name = bodies_text(side, row);
    for (const ChannelPair& pair : group_.channels) {
      if (!pair.channel->path.ends_with("/step")) continue;
      const double step = value(pair, side, row, 0);
      if (step >= 0 && step < static_cast<double>(where_.step))
        where.step = static_cast<std::int64_t>(step);
    }
    return where;
  }

  /// The distance in the first channel of floats, which says where an event happened.
  double distance(std::size_t row_a, std::size_t row_b) const {
    const auto pair = std::ranges::find_if(
        group_.channels, [](const ChannelPair& each) { return is_real(each.channel->type); });
    double sum = 0;
    for (std::size_t i = 0; pair != group_.channels.end() && i < pair->item_elements; ++i) {
      sum += std::abs(value(*pair, 0, row_a, i) - value(*pair, 1, row_b, i));
    }
    return sum;
  }

  void match(std::array<Rows, 2>& rows) {
    const std::size_t fewer = rows[0].size() <= rows[1].size() ? 0 : 1;
    Rows& others = rows[1 - fewer];
    const bool in_order = !group_.channels[0].tolerance && rows[0].size() == rows[1].size();
    for (const std::size_t row : rows[fewer]) {
      const auto away = [&](std::size_t other) {
        return fewer == 0 ? distance(row, other) : distance(other, row);
      };
      const auto partner = in_order ? others.begin() : std::ranges::min_element(others, {}, away);
      compare_pair(fewer == 0 ? row : *partner, fewer == 0 ? *partner : row);
      others.erase(partner);
    }
    for (const std::size_t row : others) note_unpaired(1 - fewer, row);
  }

  void compare_pair(std::size_t row_a, std::size_t row_b) {
    for (std::size_t index = 0; index < items_.size(); ++index) {
      if (!is_real(group_.channels[index].channel->type)) continue;
      items_[index].compare(*sides_[0], row_a, *sides_[1], row_b);
    }
  }

  void note_unpaired(std::size_t side, std::size_t row) {
    const auto impulse =
        std::ranges::find(group_.channels, impulse_units,
                          [](const ChannelPair& pair) { return pair.channel->units; });
    const bool has_impulse = impulse != group_.channels.end();
    const ChannelPair& pair = has_impulse ? *impulse : group_.channels[0];
    Difference difference =
        text_difference(place_of(side, row), pair.channel->path, "present", "absent");
    if (side == 1) std::swap(difference.a, difference.b);
    if (has_impulse) {
      difference.size = 0;
      difference.units = impulse_units;
      for (std::size_t i = 0; i < pair.item_elements; ++i) {
        difference.size = std::max(difference.size, std::abs(value(pair, side, row, i)));
      }
    }
    found_.add(difference, !pair.tolerance || difference.size > *pair.tolerance);
  }

  const EventGroupPair& group_;
  std::array<const ChannelData*, 2> sides_;
  const Difference& where_;
  EpisodeDifferences& found_;
  std::vector<ItemDifferences> items_;
};

}  // namespace

void compare_events(const EventGroupPair& group, const ChannelData& a, const ChannelData& b,
                    const Difference& where, EpisodeDifferences& found) {
  const auto ignored = [](const ChannelPair& pair) {
    return std::isinf(pair.tolerance.value_or(0));
  };
  if (!std::ranges::all_of(group.channels, ignored)) EventMatcher(group, a, b, where, found).run();
}

}  // namespace kiln
