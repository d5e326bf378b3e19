#include "backend/cuda/executor.h"
#include "pipeline/sensor_stages.h"

namespace scanlight {

template std::unique_ptr<Sensors> make_sensors(CudaExecutor&, Residency&);

}  // namespace scanlight
