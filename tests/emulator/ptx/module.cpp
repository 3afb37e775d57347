#include "tests/emulator/ptx/module.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "tests/emulator/machine/failure.h"
#include "tests/emulator/ptx/decoder.h"

namespace kiln::emulator {
namespace {

std::string read_text(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "rb");
  if (file == nullptr || std::fseek(file, 0, SEEK_END) != 0) fail("cannot read {}", path);
  std::string text(std::ftell(file), '\0');
  if (std::fseek(file, 0, SEEK_SET) != 0 ||
      std::fread(text.data(), 1, text.size(), file) != text.size()) {
    fail("cannot read {}", path);
  }
  std::fclose(file);
  return text;
}

/// nvcc starts a line with one of these only outside functions.
bool starts_declaration(std::string_view line) {
  constexpr std::array<std::string_view, 9> words{
      ".target", ".visible", ".weak", ".extern", ".entry", ".func", ".global", ".const", ".shared"};
  return line.starts_with('.') &&
         std::ranges::any_of(words, [&](std::string_view word) { return line.starts_with(word); });
}

}  // namespace

Module::Module(std::string path, Memory& memory)
    : path_(std::move(path)), text_(read_text(path_)), memory_(memory) {
  const std::string_view all = text_;
  std::size_t start = 0;
  for (std::size_t at = 0; (at = all.find('\n', at)) != std::string_view::npos;) {
    if (!starts_declaration(all.substr(++at))) continue;
    index(all.substr(start, at - start));
    start = at;
  }
  index(all.substr(start));
}

void Module::index(std::string_view declaration) {
  Tokens tokens(declaration);
  if (!tokens.take(".visible") && !tokens.take(".weak")) tokens.take(".extern");
  const std::string_view kind = tokens.take();
  const std::string_view rest = declaration.substr(tokens.peek().data() - declaration.data());
  if (kind == ".target") {
    target_ = std::stoi(std::string(tokens.take().substr(std::strlen("sm_"))));
  } else if (kind == ".entry" || kind == ".func") {
    if (declaration.find("\n{") == std::string_view::npos) return;
    if (tokens.take("(")) {
      while (!tokens.take(")")) tokens.take();
    }
    definitions_[tokens.take()] = declaration.substr(kind.data() - declaration.data());
  } else if (kind == ".global" || kind == ".const") {
    unallocated_[parse_variable(tokens).name] = rest;
  } else if (kind == ".shared") {
    const Variable shared = parse_variable(tokens);
    const std::uint32_t offset = round_up(shared_bytes_, shared.alignment);
    shared_bytes_ = offset + shared.size;
    variables_[shared.name] = {
        shared.size == 0 ? Symbol::Kind::dynamic_shared : Symbol::Kind::constant, offset};
  }
}

Signature Module::signature(std::string_view function) {
  Function header;
  Decoder(*this, definitions_.at(function), header).decode_header();
  return header.signature;
}

const Function& Module::function(std::string_view name) {
  const auto definition = definitions_.find(name);
  if (definition == definitions_.end()) fail("unknown device function {}", name);
  const auto [entry, is_new] = functions_.try_emplace(definition->first);
  if (is_new) {
    auto function = std::make_unique<Function>();
    Decoder decoder(*this, definition->second, *function);
    decoder.decode_header();
    decoder.decode_body();
    entry->second = std::move(function);
  }
  if (!entry->second) fail("{} is recursive, which is not supported", readable_name(name));
  return *entry->second;
}

std::optional<Symbol> Module::variable(std::string_view name) {
  if (const auto node = unallocated_.extract(name)) {
    variables_[node.key()] = {Symbol::Kind::constant, allocate(node.mapped())};
  }
  const auto found = variables_.find(name);
  if (found == variables_.end()) return std::nullopt;
  return found->second;
}

Address Module::allocate(std::string_view declaration) {
  Tokens tokens(declaration);
  const Variable variable = parse_variable(tokens);
  const Address address = memory_.allocate(variable.size);
  const Place place = memory_.find(address, variable.size);
  if (!place) fail("the card has no room for the variable {}", variable.name);
  std::memset(place.bytes(), 0, variable.size);
  if (!tokens.take("=")) return address;
  tokens.take("{");
  const std::uint32_t step = size_of(variable.type);
  for (std::uint32_t offset = 0; offset < variable.size; offset += step) {
    const std::uint64_t value = tokens.take_number();
    std::memcpy(place.bytes() + offset, &value, step);
    if (!tokens.take(",")) break;
  }
  return address;
}

}  // namespace kiln::emulator
