#include "api/fingerprint.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <map>

namespace scanlight {
namespace {

std::uint64_t hash_contents(const PagedAsset& asset) {
  const AssetInfo& info = asset.info();
  if (info.file_checksum != 0) return info.file_checksum;
  Fingerprint print;
  print.add(info.kind, info.count, info.attributes, info.grid, info.intensity_range);
  print.add_bytes(std::as_bytes(std::span(*asset.materials())));
  for (std::uint32_t page = 0; page < asset.pages().size(); ++page)
    print.add_bytes(std::as_bytes(std::span(*asset.read(page))));
  return print.value();
}

}  // namespace

Fingerprint& Fingerprint::add_bytes(std::span<const std::byte> bytes) {
  value_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), value_);
  return *this;
}

std::uint64_t fingerprint_of(const std::shared_ptr<const PagedAsset>& asset) {
  static std::mutex mutex;
  static std::map<std::weak_ptr<const PagedAsset>, std::uint64_t, std::owner_less<>> known;
  const std::scoped_lock lock(mutex);
  if (const auto entry = known.find(asset); entry != known.end()) return entry->second;
  if (std::has_single_bit(known.size())) std::erase_if(known, [](const auto& entry) { return entry.first.expired(); });
  return known.emplace(asset, hash_contents(*asset)).first->second;
}

std::uint64_t fingerprint_of(const Instance& instance) {
  const Appearance& look = instance.appearance;
  return Fingerprint()
      .add(fingerprint_of(instance.asset), instance.world_from_asset, look.clip, look.point_size, look.splats.scale,
           look.splats.opacity)
      .value();
}

}  // namespace scanlight
