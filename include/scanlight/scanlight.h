// The whole interface. docs/cpp.md introduces it.
#pragma once

#include "scanlight/asset.h"
#include "scanlight/camera.h"
#include "scanlight/frame.h"
#include "scanlight/lidar.h"
#include "scanlight/live.h"
#include "scanlight/mesh_tools.h"
#include "scanlight/rig.h"
#include "scanlight/scene.h"
#include "scanlight/trajectory.h"
#include "scanlight/viewer.h"
