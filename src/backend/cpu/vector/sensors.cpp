#include "backend/cpu/vector/executor.h"
#include "pipeline/sensor_stages.h"

namespace scanlight {

template std::unique_ptr<Sensors> make_sensors(CpuExecutor&, Residency&);

}  // namespace scanlight
