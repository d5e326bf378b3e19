// The metallic-roughness model of glTF: Lambert under a GGX lobe with Schlick's Fresnel term.
#pragma once

#include "surface/gbuffer.h"

namespace scanlight {

template <class F>
struct Brdf {
  Vec3<F> normal, towards_eye;
  Vec3<F> diffuse;
  Vec3<F> specular;  ///< The reflectance head on.
  F roughness = F(1);
  F gloss = F(0);  ///< Fades the lobe of a dielectric as it gets fully rough, where it meets plain Lambert.
  bool has_lobe = false;

  /// Gives a finish to the lanes of `glossy`; the others stay matte.
  SL_HD void add_finish(const MaskOf<F>& glossy, const Finish<F>& finish) {
    has_lobe = true;
    roughness = select(glossy, max(finish.roughness, F(0.05F)), F(1));
    const F metallic = select(glossy, finish.metallic, F(0));
    gloss = max(metallic, F(1) - square(square(roughness)));
    specular = lerp(Vec3<F>{F(0.04F), F(0.04F), F(0.04F)}, diffuse, metallic);
    diffuse = diffuse * (F(1) - metallic);
  }

  /// The light sent to the eye, where a white matte surface that faced the light would send 1.
  SL_HD Vec3<F> reflect(const Vec3<F>& towards_light) const {
    const F light_cosine = max(dot(normal, towards_light), F(0));
    if (!has_lobe) return diffuse * light_cosine;
    const Vec3<F> half = normalize(towards_light + towards_eye);
    const F alpha = square(roughness), eye_cosine = max(dot(normal, towards_eye), F(1e-3F));
    const F distribution =
        square(alpha * reciprocal(fma(square(dot(normal, half)), fma(alpha, alpha, F(-1)), F(1.000001F))));
    // Hammon's fit (GDC 2017) of the height-correlated Smith term.
    const F visibility = reciprocal(lerp(light_cosine * eye_cosine * 2.0F, light_cosine + eye_cosine, alpha)) * 0.5F;
    return fma(fresnel(dot(half, towards_eye), F(1)), distribution * visibility * gloss, diffuse) * light_cosine;
  }

  /// The share of a broad light, around the mirror direction, that the lobe returns.
  SL_HD Vec3<F> reflect_surroundings() const { return fresnel(dot(normal, towards_eye), F(1) - roughness) * gloss; }
  SL_HD Vec3<F> mirror_direction() const { return fma(normal, dot(normal, towards_eye) * 2.0F, -towards_eye); }

 private:
  SL_HD Vec3<F> fresnel(const F& cosine, const F& at_grazing) const {
    const F away = clamp(F(1) - cosine, F(0), F(1));
    return lerp(specular, max(specular, Vec3<F>{at_grazing, at_grazing, at_grazing}), square(square(away)) * away);
  }
};

}  // namespace scanlight
