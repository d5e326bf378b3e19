#include "api/lod_plan.h"

#include <algorithm>
#include <sstream>

#include "base/fail.h"

namespace scanlight {
namespace {

using Levels = std::vector<double> LodSettings::*;
constexpr std::array<std::pair<std::string_view, Levels>, 4> kWays{{{"max_deviation", &LodSettings::max_deviation},
                                                                    {"distance", &LodSettings::distance},
                                                                    {"ratio", &LodSettings::ratio},
                                                                    {"triangles", &LodSettings::triangles}}};

std::vector<LodGoal> goals_of(const LodSettings& settings) {
  const auto is_given = [&](const auto& way) { return !(settings.*way.second).empty(); };
  if (std::ranges::count_if(kWays, is_given) != 1)
    fail_usage("give one of max_deviation, distance, ratio and triangles.");
  const auto [name, member] = *std::ranges::find_if(kWays, is_given);
  const bool is_limit = name == "max_deviation" || name == "distance";
  std::vector<double> values = settings.*member;
  std::ranges::sort(values, [&](double a, double b) { return is_limit ? a < b : a > b; });
  while (std::ssize(values) < settings.zones.value_or(0)) values.push_back(values.back() * (is_limit ? 2 : 0.5));
  std::vector<LodGoal> goals;
  for (const double value : values) {
    LodGoal& goal = goals.emplace_back(fmt::format("{} {}", name, value));
    if (is_limit) goal.limit_m = name == "distance" ? settings.pixel_m(value) : value;
    if (!is_limit) (name == "ratio" ? goal.ratio : goal.triangles) = value;
  }
  return goals;
}

LodChain parse_set(const std::string& text, LodSettings settings) {
  std::istringstream words(text);
  std::string name;
  words >> name;
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  if (name.empty() || !std::ranges::all_of(name, is_plain))
    fail_usage("set cannot be {:?}: give a name of letters and digits, then settings, as in 'phone width=1280'.", text);
  try {
    bool has_own_levels = false;
    for (std::string word; words >> word;) {
      const std::size_t equals = word.find('=');
      std::string key = word.substr(0, equals);
      std::ranges::replace(key, '-', '_');
      if (equals == std::string::npos || key == "set") fail_usage("{:?} is not KEY=VALUE.", word);
      if (std::ranges::count(kWays, key, [](const auto& way) { return way.first; }) > 0 &&
          !std::exchange(has_own_levels, true)) {
        for (const auto& way : kWays) (settings.*way.second).clear();
      }
      set(settings, key, word.substr(equals + 1));
    }
    return {name, settings, goals_of(settings)};
  } catch (const UsageError& error) {
    fail_usage("in the set {}: {}", name, error.what());
  }
}

}  // namespace

std::uint64_t LodGoal::triangles_from(std::uint64_t original) const {
  return static_cast<std::uint64_t>(std::max(triangles + ratio * static_cast<double>(original), 1.0));
}

std::vector<LodChain> plan_chains(const LodSettings& settings) {
  check(settings);
  if (settings.set.empty()) return {{"", settings, goals_of(settings)}};
  std::vector<LodChain> chains;
  for (const std::string& text : settings.set) {
    LodChain chain = parse_set(text, settings);
    if (std::ranges::count(chains, chain.set, &LodChain::set) > 0) fail_usage("two sets are named {}.", chain.set);
    chains.push_back(std::move(chain));
  }
  return chains;
}

}  // namespace scanlight
