// Splits PTX into words and punctuation.
#pragma once

#include <cstdint>
#include <string_view>

namespace kiln::emulator {

class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { take(); }

  /// Empty at the end.
  std::string_view peek() const { return next_; }
  std::string_view take();
  bool take(std::string_view token);
  void expect(std::string_view token);

  bool is_at_number() const;
  /// The bits of an integer, or of a float that is written as 0f... or 0d...
  std::uint64_t take_number();

 private:
  [[noreturn]] void refuse(std::string_view expected) const;

  std::string_view next_, rest_;
};

}  // namespace kiln::emulator
