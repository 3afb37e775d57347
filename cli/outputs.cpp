#include "cli/outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <vector>

#include "core/error.h"
#include "io/file/file.h"

namespace kiln {
namespace {

void check_report_path(const std::string& path, const Options& options) {
  const std::string* output = options.output_path();
  if (output != nullptr && !options.is_dry() && is_standard_output(path) &&
      is_standard_output(*output)) {
    throw InputError({}, "the report and the data would both go to standard output",
                     "name a file with -o, or with --report");
  }
  const auto is_report = [&](const std::string& other) { return is_same_file(path, other); };
  if ((output != nullptr && is_report(*output)) ||
      std::ranges::any_of(options.input_paths(), is_report)) {
    throw InputError({path}, "the report would replace an input or the output",
                     "give --report a file of its own");
  }
}

}  // namespace

void print_text(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size() || std::fflush(stdout) != 0) {
    throw_file_error("<stdout>", "write", errno);
  }
}

void write_text(const std::string& path, std::string_view text) {
  if (is_standard_output(path)) return print_text(text);
  Output output(path, Output::Content::text);
  output.write(text);
  output.commit();
}

void refuse_to_replace(const std::string& input, const std::string& output,
                       const std::string& cause) {
  if (is_same_file(input, output)) throw InputError({output}, cause, "give -o another name");
}

void check_outputs_are_apart(const Options& options, const std::string& report_path) {
  std::vector<Argument> outputs = options.extra_outputs();
  if (!report_path.empty()) outputs.push_back({"--report", report_path});
  for (auto a = outputs.begin(); a != outputs.end(); ++a) {
    for (auto b = a + 1; b != outputs.end(); ++b) {
      const bool share_pipe = is_standard_output(a->text) && is_standard_output(b->text);
      if (a->name == b->name || (!share_pipe && !is_same_file(a->text, b->text))) continue;
      throw InputError({},
                       fmt::format("{} and {} would both go to {}", a->name, b->name,
                                   share_pipe ? "standard output" : a->text),
                       "give each a file of its own");
    }
  }
  if (!report_path.empty()) check_report_path(report_path, options);
}

}  // namespace kiln
