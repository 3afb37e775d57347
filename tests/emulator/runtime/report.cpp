#include "tests/emulator/runtime/report.h"

#include "tests/emulator/machine/failure.h"

namespace kiln::emulator {

void write_report(const std::string& path, const CallCounts& counts, const Kernels& kernels,
                  const Memory& memory) {
  std::string text = "{\n  \"kernels\": [";
  std::uint64_t launches = 0;
  const char* separator = "";
  for (const auto& [host_function, kernel] : kernels.all()) {
    const LaunchCounts& did = kernel.counts;
    text += fmt::format("{}\n    ", separator);
    text += fmt::format(R"({{"name": "{}", "launches": {}, "writes": {}, "seconds": {:.4f}, )",
                        readable_name(kernel.name), kernel.launches, did.writes, kernel.seconds);
    text += fmt::format(R"("unwritten_reads": {}, "races": {}, "first_race": "{}"}})",
                        did.poison_reads, did.races, did.first_race);
    separator = ",";
    launches += kernel.launches;
  }
  text += "\n  ]";
  const auto add = [&](std::string_view key, std::uint64_t count) {
    text += fmt::format(",\n  \"{}\": {}", key, count);
  };
  add("launches", launches);
  add("graph_launches", counts.graph_launches);
  add("graphs_instantiated", counts.graphs_instantiated);
  add("waits", counts.waits);
  add("uploads", counts.uploads.copies);
  add("uploaded_bytes", counts.uploads.bytes);
  add("downloads", counts.downloads.copies);
  add("downloaded_bytes", counts.downloads.bytes);
  add("device_copies", counts.device_copies.copies);
  add("device_copied_bytes", counts.device_copies.bytes);
  add("allocations", counts.allocations);
  add("peak_bytes", memory.peak());
  text += "\n}\n";

  std::FILE* file = std::fopen(path.c_str(), "w");
  if (file == nullptr || std::fputs(text.c_str(), file) < 0 || std::fclose(file) != 0) {
    fail("cannot write {}", path);
  }
}

}  // namespace kiln::emulator
