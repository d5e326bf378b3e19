// Primitives too large for one thread wait here, in shares of about equal size, for a kernel that gives each a warp.
#pragma once

#include "exec/atomic.h"
#include "exec/executor.h"
#include "math/rect.h"

namespace scanlight {

/// How long a list a pass asks for, and the longest of a frame. If that is more than there was room for, the host grows
/// the list and draws the frame again.
struct Demand {
  std::uint64_t *now, *most;

  /// For one thread, once the list is filled.
  SL_HD void note() const { *most = max(*most, *now); }
};

struct Share {
  int identity;
  std::uint16_t rank, teams;
};

struct ShareQueue {
  Span<Share> shares;
  Demand demand;

  SL_DEVICE void push(int identity, const Rect& rect) const {
    constexpr int kPixelsPerShare = 2048, kMostShares = 512;
    const auto teams = static_cast<std::uint16_t>(min(ceil_div(rect.area(), kPixelsPerShare), kMostShares));
    std::uint32_t& count = *reinterpret_cast<std::uint32_t*>(demand.now);
    const std::uint32_t first = teams == 1 ? take_ticket(count) : atomic_add(count, teams);
    for (std::uint16_t rank = 0; rank < teams && first + rank < shares.size; ++rank)
      shares[first + rank] = {identity, rank, teams};
  }

  /// Calls visit(share) with a whole warp.
  template <class Group, class Visit>
  SL_DEVICE void for_each(Group& group, int threads, const Visit& visit) const {
    if (group.index() == 0 && group.thread() == 0) demand.note();
    const int warps = threads / kWarpSize;
    const std::int64_t count = min<std::int64_t>(*demand.now, shares.size);
    for (std::int64_t i = group.index() * warps + group.warp(); i < count; i += group.count() * warps) visit(shares[i]);
  }
};

}  // namespace scanlight
