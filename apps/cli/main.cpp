// The command line's grammar. Its options come from the library's table of settings.

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "commands.h"
#include "terminal.h"

namespace scanlight::cli {
namespace {

class Grammar {
 public:
  Grammar() {
    app_.set_version_flag("--version", "scanlight " SCANLIGHT_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer("An INPUT is a point cloud, splat or mesh file, a folder of them, a .scan asset or a .yaml scene.");

    CLI::App* info = command("info", "Say what an input holds.", run_info, 1);
    info->add_flag("--json", arguments_.json, "Print JSON.");

    CLI::App* import =
        command("import", "Build one .scan asset, which opens at once and streams, from files or tiles.", run_import);
    import->add_option("-o,--output", arguments_.output, "The asset to write.")->type_name("FILE.scan")->required();

    CLI::App* exporter = command("export", "Write inputs to another format, with their poses applied.", run_export);
    exporter->add_option("-o,--output", arguments_.output, "A .laz, .las, .ply, .pcd, .spz or .glb file.")
        ->type_name("FILE")
        ->required();
    add_settings(*exporter, "Scene", arguments_.settings, {"clock"});

    CLI::App* render = command("render", "Render a picture and its depth.", run_render);
    render->add_option("-o,--output", arguments_.output, "The picture: .png or .jpg (sRGB), .exr or .npy (linear).")
        ->type_name("FILE");
    render->add_option("--depth", arguments_.depth, "Its depth: .npy or .exr (metres), .png (millimetres).")
        ->type_name("FILE");
    render->add_option("--range", arguments_.range, "The distance along each ray, in the formats of depth.")
        ->type_name("FILE");
    render->add_option("--normals", arguments_.normals, "Normals in the world's axes: .exr, .npy or .png.")
        ->type_name("FILE");
    render->add_option("--labels", arguments_.labels, "The label of the object in each pixel: .png or .npy.")
        ->type_name("FILE");
    render->add_option("--filled", arguments_.filled, "A mask of the holes among solid points that were filled.")
        ->type_name("FILE");
    render
        ->add_option("--ambient-occlusion", arguments_.ambient_occlusion,
                     "How open each surface is, 0 to 1: .png, .npy or .exr.")
        ->type_name("FILE");
    render->add_option("--stats", arguments_.stats, "Time and primitives drawn, as JSON.")->type_name("FILE");
    render
        ->add_option(
            "--cameras", arguments_.cameras,
            "A COLMAP model, transforms.json or cameras.json. Each output is then a folder, or a name with {} in it.")
        ->type_name("FILE");
    render
        ->add_option("--culled", arguments_.culled,
                     "What the camera draws and leaves out, seen from elsewhere: .png or .jpg.")
        ->type_name("FILE");
    for (const std::string name : {"eye", "target"}) {
      const auto take = [this, name](const std::string& text) {
        arguments_.observer.texts.emplace_back(name, text);
        arguments_.observer.over();
      };
      render
          ->add_option_function<std::string>("--culled-" + name, take,
                                             fmt::format("The {} of that picture. Default: it frames the scene.", name))
          ->type_name("X,Y,Z")
          ->needs("--culled");
    }
    add_settings(*render, "Camera", arguments_.shot);
    add_settings(*render, "Picture", arguments_.settings);

    CLI::App* view = command("view", "Fly through the inputs in a browser.", run_view);
    view->add_flag("--no-browser", arguments_.no_browser, "Only print the address.");
    add_settings(*view, "Server", arguments_.viewer);
    add_settings(*view, "Picture", arguments_.settings);
    add_bake_command();
    add_sensor_commands();
    add_mesh_commands(*import);

    for (CLI::App* each : app_.get_subcommands({})) {
      add_settings(*each, "Reading", arguments_.load);
      add_settings(*each, "Resources", arguments_.resources);
    }
  }

  int run(int count, char** words) {
    try {
      app_.parse(count, words);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ExtrasError&) {
      throw UsageError(explain_extra());
    } catch (const CLI::ParseError& error) {
      throw UsageError(fmt::format("{}. See `scanlight {}--help`.", error.what(),
                                   chosen() == &app_ ? "" : chosen()->get_name() + " "));
    }
    if (chosen() == &app_) {
      fmt::print(stderr, "{}", app_.help());
      return 2;
    }
    actions_.at(chosen())(arguments_);
    return 0;
  }

 private:
  using Action = void (*)(const Arguments&);

  CLI::App* command(const std::string& name, const std::string& help, Action action, int most_inputs = -1) {
    CLI::App* sub = app_.add_subcommand(name, help);
    sub->add_option("INPUT", arguments_.inputs)
        ->type_name("")
        ->required()
        ->expected(1, most_inputs)
        ->allow_extra_args(most_inputs != 1);
    sub->add_flag("-q,--quiet", arguments_.quiet, "Print no notes and no progress.");
    actions_[sub] = action;
    return sub;
  }

  void add_bake_command() {
    CLI::App* bake = command("bake", "Store work beside a scene, which later pictures of it then skip.", run_bake);
    bake->add_flag("--light", arguments_.light, "Store the bounce light.");
    bake->add_option("--surfels", arguments_.surfels, "Write the lit surfels.")->type_name("FILE.ply");
    bake->add_option("-o,--output", arguments_.output, "Export the objects that take light, with it in their colours.")
        ->type_name("FILE");
    bake->add_flag("--visibility", arguments_.visibility, "Store what may be seen from each cell of a grid.");
    add_settings(*bake, "View cells", arguments_.view_cells);
    add_settings(*bake, "Picture", arguments_.settings);
  }

  void add_sensor_commands() {
    CLI::App* lidar = command("lidar", "Simulate one sweep of a lidar.", run_lidar);
    lidar
        ->add_option("-o,--output", arguments_.output,
                     "A .npy, .pcd, .ply, .laz, .las or .bin file, or a .png to look at.")
        ->type_name("FILE")
        ->required();
    lidar
        ->add_option(
            "--sensor", arguments_.sensor,
            "A Velodyne, Ouster, Hesai or Livox file, or one of " + CLI::detail::join(Lidar::presets(), ", ") + ".")
        ->type_name("PRESET|FILE")
        ->required();
    lidar->add_option("--stats", arguments_.stats, "Time and returns, as JSON.")->type_name("FILE");
    add_settings(*lidar, "Place", arguments_.mount, {"position", "rotation"});
    add_settings(*lidar, "Lidar (a sensor has its own rate and ranges)", arguments_.lidar);
    add_settings(
        *lidar, "Scene", arguments_.settings,
        {"up", "range_error", "point_scale", "point_size_m", "splat_scale", "splat_opacity", "clip_box", "clock"});

    CLI::App* simulate = command("simulate", "Drive a scene file's sensors along a trajectory.", run_simulate);
    simulate->add_option("-o,--output", arguments_.output, "A ROS 2 bag, or a folder.")
        ->type_name("FILE.mcap|FOLDER")
        ->required();
    simulate->add_option("--trajectory", arguments_.trajectory, "The rig's poses: TUM, KITTI or CSV.")
        ->type_name("FILE")
        ->required();
    simulate->add_option("--stats", arguments_.stats, "Frames, bytes and times, as JSON.")->type_name("FILE");
    add_settings(*simulate, "Run", arguments_.trajectory_reading);
    add_settings(*simulate, "Run", arguments_.simulation);
    add_settings(*simulate, "Every lidar", arguments_.lidar,
                 {"returns", "divergence", "range_noise", "dropout", "seed"});
    add_settings(*simulate, "Picture", arguments_.settings);
  }

  void add_mesh_commands(CLI::App& import) {
    CLI::App* lod = command("lod", "Make levels of detail of a mesh, each within a proven deviation.", run_lod, 1);
    CLI::App* proxy =
        command("proxy", "Remesh many objects into one with baked textures, for a distant view.", run_proxy);
    CLI::App* collider = command("collider", "Make a collision mesh of points or splats.", run_collider);
    for (CLI::App* each : {lod, proxy, collider}) {
      each->add_option("-o,--output", arguments_.output, "A .glb or .obj file.")->type_name("FILE")->required();
      each->add_option("--report", arguments_.report, "Write the figures as JSON.")->type_name("FILE.json");
      each->add_flag("--json", arguments_.json, "Print them as JSON.");
    }
    add_settings(*lod, "Levels", arguments_.lod);
    add_settings(*proxy, "Proxy", arguments_.proxy);
    add_settings(*collider, "Collider", arguments_.collider);
    import.add_flag("--collider", arguments_.with_collider, "Store a collider in the asset.")->group("Collider");
    add_settings(import, "Collider", arguments_.collider);
  }

  /// All of the group, or `only` some.
  template <class Group>
  void add_settings(CLI::App& sub, const std::string& heading, Given<Group>& given,
                    const std::vector<std::string>& only = {}) {
    for (const SettingInfo& setting : describe(Group{})) {
      if (!only.empty() && std::ranges::count(only, setting.name) == 0) continue;
      std::string flag = "--" + setting.name;
      std::ranges::replace(flag, '_', '-');
      if (sub.get_option_no_throw(flag) != nullptr) continue;
      const auto take = [this, &given, setting](const std::vector<std::string>& values) {
        std::string text = setting.is_list ? CLI::detail::join(values, "\n") : values.back();
        if (text.empty() && setting.form == "on|off") text = "on";  // A bare switch.
        if (setting.name == "up") {  // It states the axis of the scene and of the files alike.
          arguments_.load.texts.emplace_back("up", text);
          arguments_.settings.texts.emplace_back("up", text);
        }
        given.texts.emplace_back(setting.name, text);
        given.over();
      };
      const std::string help =
          setting.value.empty() ? setting.help : fmt::format("{} Default: {}.", setting.help, setting.value);
      sub.add_option_function<std::vector<std::string>>(flag, take, help)
          ->type_name(setting.form)
          ->group(heading)
          ->expected(setting.form == "on|off" ? 0 : 1, 1)
          ->allow_extra_args(false)
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
  }

  const CLI::App* chosen() const { return app_.get_subcommands().empty() ? &app_ : app_.get_subcommands().front(); }

  std::string explain_extra() const {
    const std::string word = app_.remaining(true).front();
    std::vector<std::string> known;
    if (chosen() == &app_) {
      for (const auto& [sub, action] : actions_) known.push_back(sub->get_name());
      return fmt::format("there is no command {:?}. Did you mean {}?", word, nearest_name(word, known));
    }
    if (!word.starts_with('-'))
      return fmt::format("{} takes one input, and {:?} is a second.", chosen()->get_name(), word);
    for (const CLI::Option* option : chosen()->get_options()) known.push_back(option->get_name());
    return fmt::format("{} has no option {}. Did you mean {}?", chosen()->get_name(), word, nearest_name(word, known));
  }

  CLI::App app_{"Pictures and sensor data from point clouds, Gaussian splats and meshes.", "scanlight"};
  Arguments arguments_;
  std::map<const CLI::App*, Action> actions_;
};

int fail(int status, const char* message) noexcept {
  try {
    clear_progress();
    fmt::print(stderr, "scanlight: {}\n", printable(message));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): with standard error closed, the status must do.
  }
  return status;
}

}  // namespace
}  // namespace scanlight::cli

int main(int count, char** words) {
  using namespace scanlight;
  try {
#ifdef __GLIBC__
    // Import frees and takes blocks of a few megabytes all the time; by default each would be faulted in anew.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
    cli::catch_interrupts();
    return cli::Grammar().run(count, words);
  } catch (const cli::Interrupted&) {
    return cli::fail(130, "interrupted.");
  } catch (const UsageError& error) {
    return cli::fail(2, error.what());
  } catch (const std::bad_alloc&) {
    return cli::fail(1, "out of memory. Lower --memory, --supersample or --size.");
  } catch (const std::exception& error) {
    return cli::fail(1, error.what());
  }
}
