#include "backend/cpu/vector/executor.h"
#include "pipeline/light_stages.h"

namespace scanlight {

template std::shared_ptr<LightCache> make_light_cache(CpuExecutor&, Residency&);

}  // namespace scanlight
