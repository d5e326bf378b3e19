#pragma once

#include <proj.h>
#include <proj_experimental.h>

#include <optional>
#include <string>
#include <vector>

namespace scanlight::io {

struct LengthUnit {
  std::string name = "metre";
  double metres = 1;

  /// Allows for the rounding in WKT, but tells the foot from the US survey foot, which is 2e-6 longer.
  bool same_as(const LengthUnit& other) const;
};

/// A coordinate system taken apart. Both parts may be null.
struct CrsParts {
  const PJ* horizontal = nullptr;
  const PJ* vertical = nullptr;
  PJ_TYPE type = PJ_TYPE_UNKNOWN;  ///< Of the horizontal part.
  LengthUnit horizontal_unit;      ///< The metre for a system of angles.
  std::optional<LengthUnit> vertical_unit;

  bool is_geographic() const { return type == PJ_TYPE_GEOGRAPHIC_2D_CRS || type == PJ_TYPE_GEOGRAPHIC_3D_CRS; }
  LengthUnit height_unit() const { return vertical_unit.value_or(horizontal_unit); }
};

/// A silent PROJ context that never uses the network, and owns the objects made in it. For one thread at a time.
class ProjContext {
 public:
  /// Opening the database takes ten times as long as parsing WKT, which does not need it.
  enum class Database { closed, open };

  explicit ProjContext(Database database = Database::open);
  ProjContext(const ProjContext&) = delete;
  ProjContext& operator=(const ProjContext&) = delete;
  ~ProjContext();

  /// Calls a PROJ function that makes an object, and keeps the result, which is null on failure.
  template <class Function, class... Args>
  PJ* make(Function function, Args... args) {
    return objects_.emplace_back(function(context_, args...));
  }
  PJ_CONTEXT* get() const { return context_; }

  /// Null if the text is not a coordinate system in WKT.
  const PJ* parse_wkt(const std::string& wkt);
  /// The same for any definition that PROJ reads. Some of them name files to open, so this is for the user's text.
  const PJ* parse(const std::string& definition);
  CrsParts split(const PJ* crs);
  /// `horizontal` alone if `vertical` is null.
  const PJ* join(const PJ* horizontal, const PJ* vertical);
  /// In the first version of WKT, which LAS prescribes, where that can express the system; empty for null.
  std::string wkt(const PJ* crs) const;

 private:
  const PJ* without_datum_shift(const PJ* crs);
  std::optional<LengthUnit> axis_unit(const PJ* crs, int axis);

  PJ_CONTEXT* context_;
  std::vector<PJ*> objects_;
};

bool is_wkt(const std::string& text);

/// "unknown" for null.
std::string name_of(const PJ* object);

}  // namespace scanlight::io
