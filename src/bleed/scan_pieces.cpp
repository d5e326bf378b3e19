#include "bleed/cut.h"
#include "bleed/pieces.h"
#include "format/splat_planes.h"
#include "math/axes.h"
#include "math/ellipsoid.h"
#include "surface/point_color.h"

namespace scanlight::bleed {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;

void add_points(const Subject& subject, const View& view, const Affine3f& to_field, const Cluster& cluster,
                const Word* words, Piece piece, std::vector<Piece>& pieces) {
  constexpr float kOwnShare = 0.4F;  // Of a disc; its neighbours cover the rest too.
  const Appearance& appearance = subject.instance.appearance;
  const Mat3d& linear = subject.instance.world_from_asset.linear;
  const Mat3f for_normals = cast<float>(normal_matrix(linear)), for_lifts = cast<float>(linear);
  const auto stretch = static_cast<float>(largest_stretch(linear));
  const ClipRegion<float> clip = clip_of(subject.instance, cluster);
  const PointPlanes planes(cluster, words);
  for (int i = 0; i < cluster.count; ++i) {
    const Vec3f offset = to_float(planes.offset(i));
    if (!clip.keeps(offset)) continue;
    const int disc = fetch(planes.discs(), i);
    const Vec3f normal = normalize(planes.normal(disc));
    piece.position_m = to_field * offset + for_lifts * normal * (planes.lift(disc) * planes.radius_m(disc));
    piece.normal = normalize(for_normals * normal);
    piece.radius_m =
        (planes.radius_m(disc) * appearance.point_size.disc_scale + appearance.point_size.radius_m) * stretch;
    piece.area_m2 = kOwnShare * kPi * square(piece.radius_m);
    const int color =
        point_color(planes, {&cluster, words, nullptr, &appearance}, view, i, [&] { return piece.position_m; });
    (subject.is_lit() ? piece.albedo : piece.glow) = pack_radiance(linear_from_srgb(unpack_bytes(color)));
    if (piece.area_m2 > 0) pieces.push_back(piece);
  }
}

/// A splat is a disc across its shortest axis, with the area that it would cover if it were opaque.
void add_splats(const Subject& subject, const Affine3f& to_field, const Cluster& cluster, const Word* words,
                Piece piece, std::vector<Piece>& pieces) {
  const SplatLook& look = subject.instance.appearance.splats;
  const Mat3d to_world = subject.instance.world_from_asset.linear * double{cluster.unit_m * look.scale};
  const ClipRegion<float> clip = clip_of(subject.instance, cluster);
  const SplatPlanes planes(cluster, words);
  piece.is_splat = true;
  for (int i = 0; i < cluster.count; ++i) {
    if (!clip.keeps(planes.position(i))) continue;
    const auto [scales, turn] = ellipsoid_of(to_world * cast<double>(planes.shape(i)));
    const float opacity = planes.opacity(i) * look.opacity;
    piece.position_m = to_field * planes.position(i);
    piece.normal = rotation_from_quaternion(turn[0], turn[1], turn[2], turn[3]).z;
    piece.area_m2 = 2 * kPi * scales[0] * scales[1] * (opacity > 1 ? 1 + std::log(opacity) : opacity);
    piece.radius_m = sqrt(piece.area_m2 / kPi);
    piece.glow = pack_radiance(linear_from_srgb(planes.base_color(i)));
    if (piece.area_m2 > 0) pieces.push_back(piece);
  }
}

}  // namespace

void add_scan_pieces(const Subject& subject, const View& view, const Vec3d& origin_m, const Cluster& cluster,
                     const Word* words, Piece model, std::vector<Piece>& pieces) {
  const Affine3f to_field = cast<float>(field_from_offset(subject.instance, cluster, origin_m));
  subject.info().kind == Kind::points ? add_points(subject, view, to_field, cluster, words, model, pieces)
                                      : add_splats(subject, to_field, cluster, words, model, pieces);
}

}  // namespace scanlight::bleed
