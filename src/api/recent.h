#pragma once

#include <algorithm>
#include <memory>
#include <vector>

namespace scanlight {

/// The item with this key, which make(key) gives unless it is among the last few used.
template <class Item, class Make>
std::shared_ptr<const Item> recent(std::vector<std::shared_ptr<const Item>>& items, const decltype(Item::key)& key,
                                   const Make& make) {
  constexpr std::size_t kMostItems = 16;
  const auto found = std::ranges::find_if(items, [&](const auto& item) { return item->key == key; });
  if (found != items.end()) {
    std::rotate(found, found + 1, items.end());
  } else {
    items.push_back(std::make_shared<const Item>(make(key)));
    if (items.size() > kMostItems) items.erase(items.begin());
  }
  return items.back();
}

}  // namespace scanlight
