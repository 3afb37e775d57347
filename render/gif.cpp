// Each picture after the first holds only the pixels that changed, with a palette of their own.
#include "render/gif.h"

#include <gif_lib.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <new>
#include <utility>

#include "io/image/palette.h"

namespace kiln {
namespace {

constexpr int gif_unchanged = 255;  // The transparent index.

class GifEncoder {
 public:
  GifEncoder(int width, int height) : shown_(width, height) {
    int error = 0;
    file_.reset(EGifOpen(&bytes_, collect, &error));
    check(file_ ? GIF_OK : GIF_ERROR);
    EGifSetGifVersion(file_.get(), true);
    check(EGifPutScreenDesc(file_.get(), width, height, 8, 0, nullptr));
    constexpr std::array<GifByteType, 3> loop_for_ever{1, 0, 0};
    check(EGifPutExtensionLeader(file_.get(), APPLICATION_EXT_FUNC_CODE));
    check(EGifPutExtensionBlock(file_.get(), 11, "NETSCAPE2.0"));
    check(EGifPutExtensionBlock(file_.get(), loop_for_ever.size(), loop_for_ever.data()));
    check(EGifPutExtensionTrailer(file_.get()));
  }

  /// Returns the next bytes of the file. `delay` is in hundredths of a second.
  std::string add(const Image& picture, int delay) {
    std::vector<std::size_t> changed_at;
    std::vector<Pixel> changed;
    for (std::size_t place = 0; place < picture.pixels.size(); ++place) {
      if (!is_first_ && looks_alike(picture.pixels[place], shown_.pixels[place])) continue;
      changed_at.push_back(place);
      changed.push_back(shown_.pixels[place] = picture.pixels[place]);
    }
    is_first_ = false;
    const Palette palette(changed, gif_unchanged);
    std::vector<GifPixelType> indices(picture.pixels.size(), gif_unchanged);
    for (std::size_t i = 0; i < changed_at.size(); ++i) indices[changed_at[i]] = palette.indices[i];
    put_picture(palette.colors, indices, delay);
    return std::exchange(bytes_, {});
  }

  std::string finish() {
    file_.reset();
    return std::exchange(bytes_, {});
  }

 private:
  static bool looks_alike(const Pixel& a, const Pixel& b) {
    return std::ranges::equal(
        a, b, [](int x, int y) { return std::abs(x - y) <= unseen_level_difference; });
  }

  /// No exception may pass through the library.
  static int collect(GifFileType* file, const GifByteType* bytes, int count) noexcept {
    try {
      static_cast<std::string*>(file->UserData)->append(bytes, bytes + count);
    } catch (const std::bad_alloc&) {
      return 0;
    }
    return count;
  }

  /// With valid sizes and no file to write, only an allocation can fail.
  static void check(int result) {
    if (result != GIF_OK) throw std::bad_alloc();
  }

  void put_picture(std::span<const Pixel> colors, std::span<GifPixelType> indices, int delay) {
    const GraphicsControlBlock control{DISPOSE_DO_NOT, false, delay, gif_unchanged};
    std::array<GifByteType, 4> extension{};
    EGifGCBToExtension(&control, extension.data());
    check(
        EGifPutExtension(file_.get(), GRAPHICS_EXT_FUNC_CODE, extension.size(), extension.data()));

    std::array<GifColorType, 256> table{};
    std::ranges::transform(colors, table.begin(), [](const Pixel& color) {
      return GifColorType{color[0], color[1], color[2]};
    });
    const ColorMapObject map{table.size(), 8, false, table.data()};
    check(EGifPutImageDesc(file_.get(), 0, 0, shown_.width, shown_.height, false, &map));
    check(EGifPutLine(file_.get(), indices.data(), static_cast<int>(indices.size())));
  }

  struct Closer {
    void operator()(GifFileType* file) const { EGifCloseFile(file, nullptr); }
  };

  Image shown_;  ///< Each pixel as it was when last written.
  bool is_first_ = true;
  std::string bytes_;
  std::unique_ptr<GifFileType, Closer> file_;
};

}  // namespace

void write_gif(const Sequence& sequence, double speed, Output& output) {
  // In hundredths of a second. Browsers stretch a shorter delay to 10.
  constexpr double least_delay = 2;
  constexpr double most_delay = 65535;
  constexpr double closing_pause = 100;
  const auto clock = [&](std::size_t frame) {
    return std::round((sequence.frames[frame].time - sequence.frames[0].time) / speed * 100);
  };
  GifEncoder gif(sequence.camera.width, sequence.camera.height);
  for (std::size_t frame = 0; frame < sequence.frames.size(); ++frame) {
    const double delay =
        frame + 1 < sequence.frames.size() ? clock(frame + 1) - clock(frame) : closing_pause;
    output.write(gif.add(sequence.labelled_picture(sequence.frames[frame], true),
                         static_cast<int>(clamp(delay, least_delay, most_delay))));
  }
  output.write(gif.finish());
}

}  // namespace kiln
