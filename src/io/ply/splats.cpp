#include "io/ply/contents.h"
#include "io/ply/rows.h"
#include "io/splats/batch.h"

namespace scanlight::io::ply {
namespace {

/// Brush and PlayCanvas write the first form and Postshot the second. The last one counts.
bool is_antialiased(const Header& header) {
  bool antialiased = false;
  for (const std::string& comment : header.comments) {
    const std::string lower = to_lower(comment);
    std::string_view words = lower;
    const std::string_view key = take_word(words);
    if (key == "splatrendermode:") antialiased = trim(words) == "mip";
    if (key == "antialiased") antialiased = trim(words) == "1";
  }
  return antialiased;
}

/// The SH coefficients after the first, which are stored with all the red ones first.
struct HigherSh {
  int degree = 0;
  std::vector<Group<3>> coefficients;
};

HigherSh bind_higher_sh(Source& source, const Element& element) {
  const auto count =
      std::ranges::count_if(element.properties, [](const Property& p) { return p.name.starts_with("f_rest_"); });
  const int per_channel = static_cast<int>(count / 3);
  const int degree = static_cast<int>(std::sqrt(per_channel + 1)) - 1;
  if (count != 3 * (sh_coefficient_count(degree) - 1)) {
    fail_in(source.file.path(),
            "has {} f_rest properties, but SH of degree 1, 2 or 3 has 9, 24 or 45. Export it again.", count);
  }
  if (degree > kMaxShDegree) source.note(note_on_sh_degree(degree));
  HigherSh sh{std::min(degree, kMaxShDegree)};
  for (int i = 0; i < sh_coefficient_count(sh.degree) - 1; ++i) {
    const auto bind = [&](int channel) {
      return &source.require_scalar(element, fmt::format("f_rest_{}", channel * per_channel + i));
    };
    sh.coefficients.push_back({bind(0), bind(1), bind(2)});
  }
  return sh;
}

constexpr std::size_t kSplatsPerChunk = 256;

/// What the packed fields of a chunk's splats are fractions of.
struct Chunk {
  struct Bounds {
    Double3 low{0, 0, 0};
    Double3 high{1, 1, 1};

    double at(int axis, double fraction) const { return low[axis] * (1 - fraction) + high[axis] * fraction; }
  };
  Bounds position;
  Bounds log_scale;
  Bounds color;
};

std::vector<Chunk> read_chunks(Source& source, const Element& vertices) {
  const Element* element = source.header.element("chunk");
  if (element == nullptr || element->count < ceil_div(vertices.count, kSplatsPerChunk)) {
    fail_in(source.file.path(), "lacks a chunk for every {} compressed splats. Export it again.", kSplatsPerChunk);
  }
  const auto bind = [&](const char* const(&suffixes)[3]) {
    return std::array{source.require_group(*element, "min_", suffixes),
                      source.require_group(*element, "max_", suffixes)};
  };
  const auto position = bind({"x", "y", "z"});
  const auto log_scale = bind({"scale_x", "scale_y", "scale_z"});
  const bool has_color = element->scalar({"min_r"}) != nullptr;  // The older layout keeps colours within 0 to 1.
  const auto color = has_color ? bind({"r", "g", "b"}) : std::array<Group<3>, 2>{};

  std::vector<Chunk> chunks;
  RowReader reader(source, *element);
  while (const Rows* rows = reader.next()) {
    for (std::size_t row = 0; row < rows->size(); ++row) {
      const auto bounds = [&](const std::array<Group<3>, 2>& ends) {
        return Chunk::Bounds{rows->values<double>(row, ends[0]), rows->values<double>(row, ends[1])};
      };
      chunks.push_back({bounds(position), bounds(log_scale), has_color ? bounds(color) : Chunk::Bounds{}});
    }
  }
  return chunks;
}

double fraction(std::uint32_t word, int shift, int bits) {
  const std::uint32_t largest = (1U << bits) - 1;
  return static_cast<double>(word >> shift & largest) / largest;
}

void unpack(const std::array<std::uint32_t, 4>& words, const Chunk& chunk, const SplatRef& splat) {
  const auto [position, rotation, scale, color] = words;
  constexpr int kShifts[] = {21, 11, 0};
  constexpr int kBits[] = {11, 10, 11};
  Double3 smallest{};
  for (int i = 0; i < 3; ++i) {
    splat.position[i] = chunk.position.at(i, fraction(position, kShifts[i], kBits[i]));
    splat.scale[i] = std::exp(static_cast<float>(chunk.log_scale.at(i, fraction(scale, kShifts[i], kBits[i]))));
    splat.sh[0][i] = sh_from_color(chunk.color.at(i, fraction(color, 24 - 8 * i, 8)));
    smallest[i] = small_component_from_unit(fraction(rotation, 20 - 10 * i, 10));
  }
  splat.rotation = complete_quaternion(smallest, rotation >> 30);
  splat.opacity = static_cast<float>(fraction(color, 0, 8));
}

/// Each byte stands for the middle of its step of -4 to 4, and the two ends for themselves.
float unpack_sh(float code) { return code == 0 ? -4 : code == 255 ? 4 : (code + 0.5F) / 32 - 4; }

}  // namespace

FileFacts read_splats(Source& source, const Element& vertices, const ReadOptions& options, Sink& sink) {
  const auto position = source.require_group(vertices, "", {"x", "y", "z"});
  const auto rotation = source.require_group(vertices, "rot_", {"0", "1", "2", "3"});
  const auto log_scale = source.require_group(vertices, "scale_", {"0", "1"});
  const Property* log_thickness = vertices.scalar({"scale_2"});
  if (log_thickness == nullptr)
    source.note("The splats have two scales (2DGS) and were read as Gaussians of no thickness.");
  const Property& logit = source.require_scalar(vertices, "opacity");
  const Property* red = vertices.scalar({"red"});
  const bool has_sh = vertices.scalar({"f_dc_0"}) != nullptr || red == nullptr || red->type != Type::u8;
  const auto color = has_sh ? source.require_group(vertices, "f_dc_", {"0", "1", "2"})
                            : source.require_group(vertices, "", {"red", "green", "blue"});
  const HigherSh sh = bind_higher_sh(source, vertices);
  const SplatStyle style{sh.degree, is_antialiased(source.header)};

  SplatDelivery delivery(options, sink, vertices.count);
  RowReader reader(source, vertices);
  while (const Rows* rows = reader.next(kSplatsPerBatch)) {
    delivery.add(make_splats(rows->size(), style, [&](std::size_t row, const SplatRef& splat) {
      splat.position = rows->values<double>(row, position);
      splat.rotation = rows->values<float>(row, rotation);
      const auto scale = [&](const Property* logarithm) {
        return logarithm == nullptr ? 0 : std::exp(static_cast<float>(rows->value(row, *logarithm)));
      };
      splat.scale = {scale(log_scale[0]), scale(log_scale[1]), scale(log_thickness)};
      splat.opacity = opacity_from_logit(rows->value(row, logit));
      splat.sh[0] = rows->values<float>(row, color);
      for (float& channel : splat.sh[0]) channel = has_sh ? channel : sh_from_color(channel / 255.0);
      for (std::size_t i = 1; i < splat.sh.size(); ++i) splat.sh[i] = rows->values<float>(row, sh.coefficients[i - 1]);
    }));
  }
  return delivery.facts();
}

FileFacts read_compressed_splats(Source& source, const Element& vertices, const ReadOptions& options, Sink& sink) {
  const auto words = source.require_group(vertices, "packed_", {"position", "rotation", "scale", "color"});
  const Element* sh_element = source.header.element("sh");
  if (std::ranges::any_of(words, [](const Property* word) { return word->type != Type::u32; }) ||
      (sh_element != nullptr && sh_element->count != vertices.count)) {
    fail_in(source.file.path(), "needs packed properties of type uint, and one sh record a splat. Export it again.");
  }
  const std::vector<Chunk> chunks = read_chunks(source, vertices);
  const HigherSh sh = sh_element != nullptr ? bind_higher_sh(source, *sh_element) : HigherSh{};
  const SplatStyle style{sh.degree, is_antialiased(source.header)};

  SplatDelivery delivery(options, sink, vertices.count);
  RowReader reader(source, vertices);
  std::optional<RowReader> sh_reader;
  if (sh.degree > 0) sh_reader.emplace(source, *sh_element);
  // Both readers must give as many rows, so the batch is one that neither will shorten.
  const std::size_t batch =
      std::min({kSplatsPerBatch, reader.max_rows(), sh_reader ? sh_reader->max_rows() : SIZE_MAX});
  while (const Rows* rows = reader.next(batch)) {
    const Rows* sh_rows = sh_reader ? sh_reader->next(batch) : nullptr;
    delivery.add(make_splats(rows->size(), style, [&](std::size_t row, const SplatRef& splat) {
      unpack(rows->values<std::uint32_t>(row, words), chunks[(rows->first() + row) / kSplatsPerChunk], splat);
      for (std::size_t i = 1; i < splat.sh.size(); ++i) {
        std::ranges::transform(sh_rows->values<float>(row, sh.coefficients[i - 1]), splat.sh[i].begin(), unpack_sh);
      }
    }));
  }
  return delivery.facts();
}

}  // namespace scanlight::io::ply
