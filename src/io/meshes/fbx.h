#pragma once

#include "io/common/reader.h"

namespace scanlight::io {

/// Binary or ASCII FBX, through Assimp and therefore in float32. The file's unit becomes metres, and its axes stay.
FileFacts read_fbx(const InputFile& file, const ReadOptions& options, Sink& sink);

}  // namespace scanlight::io
