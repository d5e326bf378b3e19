// The readers of the kinds of thing that a PLY file can hold. More notes are left in the source.
#pragma once

#include "io/common/reader.h"
#include "io/ply/header.h"

namespace scanlight::io::ply {

FileFacts read_points(Source& source, const Element& vertices, const ReadOptions& options, Sink& sink);

/// All the vertices at once, in the file's units.
Points read_vertices(Source& source, const Element& vertices, const ReadOptions& options);

/// The colours of any element; empty if it has none.
std::vector<Rgb8> read_colors(Source& source, const Element& element, const ReadOptions& options);

/// The layout of the original 3DGS code from Inria: one float for each value.
FileFacts read_splats(Source& source, const Element& vertices, const ReadOptions& options, Sink& sink);

/// PlayCanvas's layout: four packed words a splat, relative to the bounds of a chunk.
FileFacts read_compressed_splats(Source& source, const Element& vertices, const ReadOptions& options, Sink& sink);

/// `faces` holds polygons, or triangle strips if it is named tristrips.
FileFacts read_mesh(Source& source, const Element& vertices, const Element& faces, const ReadOptions& options,
                    Sink& sink);

}  // namespace scanlight::io::ply
