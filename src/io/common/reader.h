// What every file reader takes and gives. A reader is `FileFacts read_x(const InputFile&, const ReadOptions&, Sink&)`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "format/georeference.h"
#include "io/common/model.h"
#include "scanlight/data.h"

namespace scanlight::io {

struct ReadOptions {
  /// Replaces the length unit that the file states or its format implies.
  std::optional<double> metres_per_unit;
  /// 8 or 16: how to read LAS colour, which is otherwise decided from the values.
  std::optional<int> color_bits;
  /// Floats a point in a `.bin` file, which is otherwise decided from its name.
  std::optional<int> bin_fields;
  /// A projected coordinate system (anything PROJ reads) into which georeferenced points are brought.
  std::string crs;
};

/// Receives a file's contents in file order, one call at a time, in metres and in the file's axes. Points and splats
/// come in batches of a few megabytes, so that no reader holds a large file whole. Batches of one file may differ in
/// which optional arrays they have. Records that are not finite are passed on: the receiver drops and counts them.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void add(Points points) = 0;
  virtual void add(Splats splats) = 0;
  virtual void add(Model model) = 0;
  /// How much of the file has been read, 0 to 1.
  virtual void progress(double /*fraction*/) {}
};

/// How many points a reader delivers at a time.
inline constexpr std::size_t kBatchPoints = 32768;

struct FileFacts {
  Kind kind = Kind::points;
  std::optional<Axis> stated_up;  ///< Only where the format or the file states it.
  Georeference georeference;
  /// One sentence for each guess, conversion and dropped record, without the file's name.
  std::vector<std::string> notes;
};

}  // namespace scanlight::io
