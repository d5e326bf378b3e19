// ONNX models that make splats each frame, by Visionary's convention. ONNX Runtime is loaded on first use.

#include <dlfcn.h>

#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

#include <algorithm>

#include "api/live.h"
#include "api/setting_text.h"
#include "base/fail.h"
#include "base/file.h"
#include "io/common/text.h"

namespace scanlight {
namespace {

namespace fs = std::filesystem;

const Ort::Env& runtime(const fs::path& model) {
  // Never destroyed, since assets may outlive static objects.
  static const Ort::Env* const environment = [&] {
    void* const library = dlopen("libonnxruntime.so.1", RTLD_NOW);
    const auto entry =
        library == nullptr ? nullptr : reinterpret_cast<decltype(&OrtGetApiBase)>(dlsym(library, "OrtGetApiBase"));
    const OrtApi* const api = entry == nullptr ? nullptr : entry()->GetApi(ORT_API_VERSION);
    if (api == nullptr)
      fail_in(model, "needs ONNX Runtime 1.{} or later. Put libonnxruntime.so.1 on the library path.", ORT_API_VERSION);
    Ort::InitApi(api);
    return new Ort::Env(ORT_LOGGING_LEVEL_FATAL, "scanlight");
  }();
  return *environment;
}

bool has_any(std::string_view name, std::initializer_list<std::string_view> parts) {
  const std::string lower = io::to_lower(name);
  return std::ranges::any_of(parts, [&](std::string_view part) { return lower.find(part) != std::string::npos; });
}

/// Column after column, to clip space: x and y from -1 to 1 across and down the picture, and depth from 0 to 1.
std::array<double, 16> projection_of(const Camera& camera) {
  const double far = min(camera.far, 1e9), x = 2 * camera.cx / camera.width - 1, y = 2 * camera.cy / camera.height - 1;
  const double across = 2 * camera.fx / camera.width, down = 2 * camera.fy / camera.height,
               depth = 1 / (far - camera.near);
  if (camera.projection == Projection::orthographic)
    return {across, 0, 0, 0, 0, down, 0, 0, 0, 0, depth, 0, x, y, -camera.near * depth, 1};
  return {across, 0, 0, 0, 0, down, 0, 0, x, y, far * depth, 1, 0, 0, -far * camera.near * depth, 0};
}

class Generator {
 public:
  Generator(fs::path path, const Ort::Env& environment, const Resources& resources) : path_(std::move(path)) {
    guarded([&] {
      Ort::SessionOptions options;
      options.SetIntraOpNumThreads(resources.threads.value_or(0));
      options.AddConfigEntry("session.intra_op.allow_spinning", "0");  // The renderer needs the cores between runs.
      session_ = Ort::Session(environment, path_.c_str(), options);
      for (const std::string& name : session_.GetInputNames()) add_input(name);
      find_outputs(session_.GetOutputNames());
    });
  }

  bool depends_on_view() const {
    return std::ranges::any_of(inputs_, [](const Input& input) { return input.role != Role::time; });
  }

  SplatArrays run(const SplatRequest& request) {
    SplatArrays arrays;
    guarded([&] {
      std::vector<Ort::Value> values;
      std::vector<const char*> input_names, output_names;
      for (const Input& input : inputs_)
        values.push_back(value_of(input, request)), input_names.push_back(input.name.c_str());
      for (const std::string& name : outputs_) output_names.push_back(name.c_str());
      const auto results = std::make_shared<std::vector<Ort::Value>>(
          session_.Run(Ort::RunOptions(), input_names.data(), values.data(), values.size(), output_names.data(),
                       output_names.size()));
      arrays = arrays_of(*results);
      arrays.owner = results;
    });
    return arrays;
  }

 private:
  enum class Role { view, projection, time };
  struct Input {
    std::string name;
    Role role;
    std::vector<std::int64_t> shape;
  };

  void guarded(const std::function<void()>& work) const {
    try {
      work();
    } catch (const Ort::Exception& error) {
      const std::string_view reason = error.what();
      fail_in(path_, "ONNX Runtime cannot run it: {}", reason.substr(0, reason.find('\n')));
    }
  }

  void add_input(const std::string& name) {
    // "projection_matrix" names the projection, so that comes first.
    const bool is_time = name == "t" || has_any(name, {"time"}), is_projection = has_any(name, {"proj"});
    if (!is_time && !is_projection && !has_any(name, {"camera", "view", "matrix"}))
      fail_in(path_, "has an input {:?}. A generator's inputs are named camera, view or matrix; proj; and time.", name);
    const Ort::TypeInfo type = session_.GetInputTypeInfo(inputs_.size());
    Input input{name, is_time ? Role::time : is_projection ? Role::projection : Role::view};
    std::int64_t count = 0;
    if (type.GetONNXType() == ONNX_TYPE_TENSOR &&
        type.GetTensorTypeAndShapeInfo().GetElementType() == ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT) {
      input.shape = type.GetTensorTypeAndShapeInfo().GetShape();
      count = 1;
      for (std::int64_t& length : input.shape)
        count *= length = clamp<std::int64_t>(length, 1, 17), count = min<std::int64_t>(count, 17);
    }
    if (count != (is_time ? 1 : 16))
      fail_in(path_, "its input {:?} must be float32 of the shape {}.", name, is_time ? "[1]" : "[4, 4]");
    inputs_.push_back(std::move(input));
  }

  void find_outputs(std::vector<std::string> names) {
    const auto take = [&](std::initializer_list<std::string_view> parts) {
      const auto found = std::ranges::find_if(names, [&](const std::string& name) { return has_any(name, parts); });
      if (found == names.end()) return std::string();
      std::string name = *found;
      names.erase(found);
      return name;
    };
    const std::string count = take({"num_points"}), colors = take({"color", "colour", "rgb"});
    outputs_ = {take({"gauss"}), colors};
    if (colors.empty()) outputs_[1] = take({"sh"});  // Last, since many words hold these letters.
    if (outputs_[0].empty() || outputs_[1].empty())
      fail_in(path_, "is no generator of splats. It needs an output named gauss..., and one named color, rgb or sh.");
    if (!count.empty()) outputs_.push_back(count);
  }

  static Ort::Value value_of(const Input& input, const SplatRequest& request) {
    Ort::Value value =
        Ort::Value::CreateTensor<float>(Ort::AllocatorWithDefaultOptions(), input.shape.data(), input.shape.size());
    auto* const numbers = value.GetTensorMutableData<float>();
    const std::array projection = projection_of(request.camera);
    if (input.role == Role::time) numbers[0] = static_cast<float>(request.clock);
    for (int i = 0; i < 16 && input.role != Role::time; ++i)
      numbers[i] =
          static_cast<float>(input.role == Role::view ? request.camera_from_object[i % 4][i / 4] : projection[i]);
    return value;
  }

  SplatArrays arrays_of(const std::vector<Ort::Value>& results) const {
    const auto info = [&](int output) { return results[output].GetTensorTypeAndShapeInfo(); };
    const auto column = [&](int output, std::int64_t width, int first) {
      const bool half = info(output).GetElementType() == ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16;
      if (!half && info(output).GetElementType() != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT)
        fail_in(path_, "its output {:?} must be float16 or float32.", outputs_[output]);
      const int size = half ? 2 : 4;
      return Column{static_cast<const std::byte*>(results[output].GetTensorRawData()) + first * size, width * size,
                    half ? Column::Type::float16 : Column::Type::float32};
    };
    const std::vector<std::int64_t> shape = info(0).GetShape();
    const auto rows = static_cast<std::int64_t>(info(0).GetElementCount() / 10);
    if (shape.empty() || shape.back() != 10 || rows == 0)
      fail_in(path_, "its output {:?} must have the shape [N, 10], not [{}].", outputs_[0], fmt::join(shape, ", "));
    SplatArrays arrays{.capacity = rows,
                       .positions = column(0, 10, 0),
                       .opacities = column(0, 10, 3),
                       .covariances = column(0, 10, 4)};

    const auto values = static_cast<std::int64_t>(info(1).GetElementCount()), width = values / rows;
    if (values % rows != 0 || std::ranges::count(std::array{3, 4, 12, 27, 48}, width) == 0) {
      fail_in(path_, "its output {:?} must have the shape [{}, 3, 4, 12, 27 or 48], not [{}].", outputs_[1], rows,
              fmt::join(info(1).GetShape(), ", "));
    }
    (width <= 4 ? arrays.colors : arrays.sh) = column(1, width, 0);
    arrays.sh_degree = width == 48 ? 3 : width == 27 ? 2 : width == 12 ? 1 : 0;

    if (results.size() < 3) return arrays;
    const bool wide = info(2).GetElementType() == ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64;
    if (info(2).GetElementCount() != 1 || (!wide && info(2).GetElementType() != ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32))
      fail_in(path_, "its output {:?} must be one int32.", outputs_[2]);
    arrays.count = {results[2].GetTensorRawData(), 0, wide ? Column::Type::int64 : Column::Type::int32};
    return arrays;
  }

  fs::path path_;
  Ort::Session session_{nullptr};
  std::vector<Input> inputs_;
  std::vector<std::string> outputs_;  ///< The Gaussians, the colours, and perhaps the count.
};

}  // namespace

Asset load_generator(const fs::path& path, const LoadSettings& settings, const Resources& resources) {
  check(settings);
  if (InputFile(path).size() == 0) fail_in(path, "is empty. Copy or export it again.");
  // Even an empty session calls the library, so that must be there before a Generator is.
  const auto generator = std::make_shared<Generator>(path, runtime(path), resources);
  return make_live_asset([generator](const SplatRequest& request) { return generator->run(request); },
                         generator->depends_on_view(), path.string(), settings.up,
                         setting_text::metres_in(settings.units.value_or("m")).value_or(1));
}

}  // namespace scanlight
