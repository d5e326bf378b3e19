#include "io/meshes/accessories.h"

#include <algorithm>

namespace scanlight::io {

void InfluenceSum::add(std::uint16_t joint, double weight) {
  if (!(weight > 1e-6 && weight < 1e30)) return;
  const auto found = std::ranges::find(weights_, joint, [](const auto& entry) { return entry.second; });
  (found == weights_.end() ? weights_.emplace_back(0, joint) : *found).first += weight;
}

Influence InfluenceSum::result() {
  Influence influence;
  std::ranges::sort(weights_, std::greater());
  weights_.resize(std::min(weights_.size(), influence.joints.size()));
  double total = 0;
  for (const auto& [weight, joint] : weights_) total += weight;
  for (std::size_t i = 0; i < weights_.size(); ++i)
    influence.joints[i] = weights_[i].second, influence.weights[i] = static_cast<float>(weights_[i].first / total);
  weights_.clear();
  return influence;
}

}  // namespace scanlight::io
