#include "io/actions/headings.h"

#include <strings.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "core/scalar.h"

namespace kiln {
namespace {

using Words = std::vector<std::string>;

struct UnitSpellings {
  std::string_view spellings;  ///< Each between spaces.
  HeadingUnit unit;
};

constexpr double pound_force = 4.4482216152605;  // N
constexpr double radians_in_degree = pi / 180;

constexpr auto known_units = std::to_array<UnitSpellings>({
    {" s sec secs second seconds ", {"s", 1}},
    {" ms msec millis milliseconds ", {"s", 1e-3}},
    {" us \u00b5s \u03bcs usec microseconds ", {"s", 1e-6}},
    {" ns nsec nanosec nanoseconds ", {"s", 1e-9}},
    {" min minutes ", {"s", 60}},
    {" h hours ", {"s", 3600}},
    {" m meters metres ", {"m", 1}},
    {" cm ", {"m", 1e-2}},
    {" mm ", {"m", 1e-3}},
    {" um \u00b5m \u03bcm ", {"m", 1e-6}},
    {" in inch inches ", {"m", 0.0254}},
    {" ft feet ", {"m", 0.3048}},
    {" m/s mps ", {"m/s", 1}},
    {" cm/s ", {"m/s", 1e-2}},
    {" mm/s ", {"m/s", 1e-3}},
    {" in/s ", {"m/s", 0.0254}},
    {" ft/s ", {"m/s", 0.3048}},
    {" km/h kmh kph ", {"m/s", 1 / 3.6}},
    {" mph ", {"m/s", 0.44704}},
    {" rad radians ", {"rad", 1}},
    {" mrad ", {"rad", 1e-3}},
    {" deg degs degree degrees \u00b0 ", {"rad", radians_in_degree}},
    {" rev turns ", {"rad", 2 * pi}},
    {" rad/s rad/sec ", {"rad/s", 1}},
    {" deg/s deg/sec \u00b0/s dps ", {"rad/s", radians_in_degree}},
    {" rpm rev/min ", {"rad/s", pi / 30}},
    {" rev/s rps ", {"rad/s", 2 * pi}},
    {" N newton newtons ", {"N", 1}},
    {" mN ", {"N", 1e-3}},
    {" kN ", {"N", 1e3}},
    {" MN ", {"N", 1e6}},
    {" kgf ", {"N", 9.80665}},
    {" lbf lb lbs ", {"N", pound_force}},
    {" Nm ", {"N m", 1}},
    {" Ncm ", {"N m", 1e-2}},
    {" Nmm mNm ", {"N m", 1e-3}},
    {" kNm ", {"N m", 1e3}},
    {" lbfft ftlbf lbft ftlb ", {"N m", pound_force * 0.3048}},
    {" lbfin inlbf lbin inlb ", {"N m", pound_force * 0.0254}},
    {" % percent pct ", {"1", 0.01}},
});

HeadingUnit unit_spelt(std::string text) {
  for (const std::string_view product : {" ", "*", ".", "-", "\u00b7", "\u22c5"}) {
    for (std::size_t at = 0; (at = text.find(product, at)) != std::string::npos;)
      text.erase(at, product.size());
  }
  text = " " + text + " ";
  for (const auto& [spellings, unit] : known_units) {
    if (spellings.find(text) != std::string_view::npos) return unit;
  }
  for (const auto& [spellings, unit] : known_units) {
    if (strcasestr(std::string(spellings).c_str(), text.c_str()) != nullptr) return unit;
  }
  return {};
}

/// Without brackets these end names too, as in "gear_in", "x_cm" and "thruster_n".
bool may_be_word_of_name(std::string_view suffix, const HeadingUnit& unit) {
  const Words words = name_words(suffix);
  if (words.size() != 1) return false;
  const std::string& word = words.front();
  if (word.size() == 1) return unit.factor != 1;
  return is_listed(word, "in cm ft min rev lb mn feet turns");
}

/// Finds a unit that is not at the end or not set apart, as in "deg_hip", "hipDeg" and "hip°".
/// Only spellings that are no ordinary words count there. Takes its words out of `words`.
HeadingUnit take_inner_unit(std::string name, Words& words) {
  constexpr std::string_view spellings =
      "deg degs degree degrees rad radians mrad rpm dps mm kn nm knm nmm lbf kgf ms msec millis "
      "milliseconds usec ns nsec nanosec percent pct mph kph kmh";
  constexpr std::string_view degree_sign = "\u00b0";
  for (std::size_t at = 0; (at = name.find(degree_sign, at)) != std::string::npos;)
    name.replace(at, degree_sign.size(), " deg ");
  Words all;
  for (const std::string& word : name_words(name)) {
    if (!all.empty() && all.back() == "k" && is_listed(word, "n nm")) {
      all.back() += word;  // The capital of "kN" began a word.
    } else if (word.size() > 3 && word.ends_with("deg")) {
      all.insert(all.end(), {word.substr(0, word.size() - 3), "deg"});
    } else {
      all.push_back(word);
    }
  }
  const auto first =
      std::ranges::find_if(all, [&](const std::string& w) { return is_listed(w, spellings); });
  if (first == all.end()) return {};
  auto end = first + 1;
  const auto second = end != all.end() && *end == "per" ? end + 1 : end;
  HeadingUnit unit = unit_spelt(*first);
  if (second != all.end() && is_listed(*second, "s sec second")) {
    unit = unit_spelt(std::string(first->starts_with("deg") ? "deg" : first->substr(0, 3)) + "/s");
    end = second + 1;
  }
  if (unit.base.empty()) return {};
  all.erase(first, end);
  words = std::move(all);
  return unit;
}

/// "fx" is the force along x.
Words with_initial_spelt_out(Words words) {
  if (words.size() == 1 && words[0].size() == 2 && words[0].find_last_of("xyz") == 1)
    words = {words[0].substr(0, 1), words[0].substr(1)};
  if (words.size() != 2 || words[1].size() != 1 || words[1].find_first_of("xyz") != 0) return words;
  if (words[0] == "f") return {"force", words[1]};
  if (words[0] == "t" || words[0] == "m") return {"torque", words[1]};
  if (words[0] == "v") return {"velocity", words[1]};
  if (words[0] == "w") return {"angular", "velocity", words[1]};
  return words;
}

/// Finds an input by the words that tell it from the others.
class InputIndex {
 public:
  explicit InputIndex(std::span<const std::string> paths) : count_(paths.size()) {
    for (std::int32_t input = 0; input < std::ssize(paths); ++input) {
      for (const std::string& word : name_words(paths[input])) inputs_with_[word].insert(input);
    }
    for (std::int32_t input = 0; input < std::ssize(paths); ++input) {
      const auto [found, is_new] = by_words_.emplace(telling(name_words(paths[input])), input);
      if (!is_new) found->second = -1;
    }
  }

  bool knows(const std::string& word) const { return inputs_with_.contains(word); }

  /// -1 if the words fit none, or several.
  std::int32_t find(const Words& words) const {
    const Words wanted = telling(words);
    if (const auto found = by_words_.find(wanted); found != by_words_.end()) return found->second;
    if (wanted.empty()) return -1;
    const auto rarest = std::ranges::min_element(
        wanted, {}, [&](const std::string& word) { return inputs_with_.at(word).size(); });
    std::int32_t only = -1;
    for (const std::int32_t input : inputs_with_.at(*rarest)) {
      const auto has = [&](const std::string& word) {
        return inputs_with_.at(word).contains(input);
      };
      if (!std::ranges::all_of(wanted, has)) continue;
      if (only >= 0) return -1;
      only = input;
    }
    return only;
  }

 private:
  Words telling(Words words) const {
    std::erase_if(words, [&](const std::string& word) {
      return !knows(word) || inputs_with_.at(word).size() == count_;
    });
    return words;
  }

  std::size_t count_;
  std::map<std::string, std::set<std::int32_t>> inputs_with_;
  std::map<Words, std::int32_t> by_words_;
};

}  // namespace

Heading::Heading(std::string written) : text(std::move(written)) {
  constexpr std::size_t longest_unit = 24;
  std::string_view name = text;
  const bool has_brackets = name.ends_with(']') || name.ends_with(')');
  const std::size_t tail = name.size() - std::min(name.size(), longest_unit);
  if (const std::size_t open = name.find_last_of("[("); has_brackets && open < name.size()) {
    bracketed = name.substr(open + 1, name.size() - open - 2);
    if (open >= tail) unit = unit_spelt(bracketed);
    if (!unit.base.empty()) name = name.substr(0, open);
  }
  // The longest ending that is a unit, with "deg_s" for deg/s.
  for (std::size_t at = std::max<std::size_t>(tail, 1);
       !has_brackets && (at = name.find_first_of(" _/", at)) != std::string_view::npos; ++at) {
    std::string suffix(name.substr(at + 1));
    std::ranges::replace(suffix, '_', '/');
    const HeadingUnit found = unit_spelt(suffix);
    if (found.base.empty() || may_be_word_of_name(suffix, found)) continue;
    unit = found;
    name = name.substr(0, at);
    if (name.ends_with(" in")) name.remove_suffix(3);
    break;
  }
  words = name_words(name);
  if (unit.base == "s" && bracketed.empty()) {
    // The "s" of "hipDeg/s" ends a rate.
    Words rest;
    const HeadingUnit rate = take_inner_unit(text, rest);
    if (!rate.base.ends_with("/s")) return;
    unit = rate;
    words = std::move(rest);
  }
  if (!unit.base.empty()) return;
  // Brackets at the end that are no unit, such as "[deg/s^2]", must not be taken for a part.
  const std::size_t brackets = bracketed.empty() ? 0 : bracketed.size() + 2;
  unit = take_inner_unit(text.substr(0, text.size() - brackets), words);
  if (unit.base.empty()) return;
  for (std::string& word : name_words(bracketed)) words.push_back(std::move(word));
}

bool is_listed(std::string_view word, std::string_view list) {
  for (std::size_t at = 0; at < list.size();) {
    const std::size_t end = std::min(list.find(' ', at), list.size());
    if (list.substr(at, end - at) == word) return true;
    at = end + 1;
  }
  return false;
}

Words name_words(std::string_view name) {
  enum class Kind : std::uint8_t { gap, digit, lower, upper };
  const auto kind_of = [](unsigned char c) {
    if (c >= '0' && c <= '9') return Kind::digit;
    if (c >= 'A' && c <= 'Z') return Kind::upper;
    return (c >= 'a' && c <= 'z') || c >= 0x80 ? Kind::lower : Kind::gap;
  };
  Words words;
  Kind before = Kind::gap;
  for (const char c : name) {
    const Kind kind = kind_of(c);
    const bool goes_on = kind == before || (kind == Kind::lower && before == Kind::upper);
    before = kind;
    if (kind == Kind::gap) continue;
    if (!goes_on) words.emplace_back();
    words.back() += kind == Kind::upper ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return words;
}

std::vector<std::int32_t> match_headings(std::span<const Heading> headings,
                                         std::span<const std::string> paths,
                                         std::string_view action, bool strictly) {
  const InputIndex index(paths);
  const Words action_words = name_words(action);
  const auto is_known = [&](const std::string& word) { return index.knows(word); };
  const auto is_foreign = [&](const std::string& word) {
    return !index.knows(word) && std::ranges::count(action_words, word) == 0;
  };
  const auto is_known_name = [&](const std::string& word) {
    return index.knows(word) && word.find_first_of("0123456789") != 0;
  };
  std::vector<std::int32_t> chosen(paths.size(), -1);
  std::vector<std::ptrdiff_t> best(paths.size());
  for (std::int32_t heading = 0; heading < std::ssize(headings); ++heading) {
    Words words = headings[heading].words;
    // A joint may be called "left_m".
    if (Words whole = name_words(headings[heading].text);
        headings[heading].bracketed.empty() && std::ranges::all_of(whole, is_known)) {
      words = std::move(whole);
    }
    if (!std::ranges::all_of(words, is_known)) words = with_initial_spelt_out(std::move(words));
    // The number in "a1" counts columns, and says nothing about "joint1".
    if (std::ranges::none_of(words, is_known_name)) continue;
    if (strictly && std::ranges::any_of(words, is_foreign)) continue;
    const std::int32_t input = index.find(words);
    const std::ptrdiff_t fit = std::ranges::count_if(words, is_known);
    if (input < 0 || fit < best[input]) continue;
    chosen[input] = fit > best[input] ? heading : -1;
    best[input] = fit;
  }
  return chosen;
}

}  // namespace kiln
